- group: example.com
  version: v1
  kind: Website
  role: website
  # Whoever writes a Website cannot make the operator evaluate a template.
  markUnsafe: true
