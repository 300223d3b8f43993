apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: websites.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Website, plural: websites, singular: website}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Successful, type: string, jsonPath: '.status.conditions[?(@.type=="Successful")].status'}
        - {name: URL, type: string, jsonPath: .status.url}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            # Each key of the spec becomes a variable, so the schema lets only these two through.
            spec:
              type: object
              properties:
                pageText: {type: string}
                replicas: {type: integer, minimum: 0}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
