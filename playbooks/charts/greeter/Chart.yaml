apiVersion: v2
name: greeter
description: A web server that answers with one line
version: 0.1.0
appVersion: "1.27"
