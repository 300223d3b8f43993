apiVersion: example.com/v1
kind: Website
metadata:
  name: hello
spec:
  pageText: Hello from an operator
