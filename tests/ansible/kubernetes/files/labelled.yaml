apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: stable, labels: {tier: web}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: canary, labels: {tier: web, canary: "yes"}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: unlabelled}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: store, labels: {tier: data}}
