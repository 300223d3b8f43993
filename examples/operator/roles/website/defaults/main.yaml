# The spec of a Website overrides these: pageText becomes page_text.
page_text: Hello
replicas: 1
