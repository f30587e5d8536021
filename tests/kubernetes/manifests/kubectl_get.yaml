apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"web","namespace":"default"},"spec":{"behavior":{"scaleDown":{"selectPolicy":"Disabled"},"scaleUp":{"policies":[{"periodSeconds":60,"type":"Pods","value":3},{"periodSeconds":120,"type":"Percent","value":50}],"selectPolicy":"Min","stabilizationWindowSeconds":30}},"maxReplicas":40,"metrics":[{"resource":{"name":"cpu","target":{"averageUtilization":60,"type":"Utilization"}},"type":"Resource"},{"containerResource":{"container":"app","name":"memory","target":{"averageValue":"500Mi","type":"AverageValue"}},"type":"ContainerResource"},{"pods":{"metric":{"name":"in_flight"},"target":{"averageValue":2.5,"type":"AverageValue"}},"type":"Pods"},{"object":{"describedObject":{"apiVersion":"networking.k8s.io/v1","kind":"Ingress","name":"main"},"metric":{"name":"waiting"},"target":{"type":"Value","value":"2k"}},"type":"Object"},{"external":{"metric":{"name":"queue_length","selector":{"matchLabels":{"queue":"orders"}}},"target":{"averageValue":"30","type":"AverageValue"}},"type":"External"}],"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"web"}}}
  creationTimestamp: "2026-12-25T12:16:40Z"
  name: web
  namespace: default
  resourceVersion: "198"
  uid: 33bcb50b-6f26-4dfb-82a7-0d67748d623a
spec:
  behavior:
    scaleDown:
      policies:
      - periodSeconds: 15
        type: Percent
        value: 100
      selectPolicy: Disabled
    scaleUp:
      policies:
      - periodSeconds: 60
        type: Pods
        value: 3
      - periodSeconds: 120
        type: Percent
        value: 50
      selectPolicy: Min
      stabilizationWindowSeconds: 30
  maxReplicas: 40
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 60
        type: Utilization
    type: Resource
  - containerResource:
      container: app
      name: memory
      target:
        averageValue: 500Mi
        type: AverageValue
    type: ContainerResource
  - pods:
      metric:
        name: in_flight
      target:
        averageValue: 2500m
        type: AverageValue
    type: Pods
  - object:
      describedObject:
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        name: main
      metric:
        name: waiting
      target:
        type: Value
        value: 2k
    type: Object
  - external:
      metric:
        name: queue_length
        selector:
          matchLabels:
            queue: orders
      target:
        averageValue: "30"
        type: AverageValue
    type: External
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
status:
  currentMetrics: null
  desiredReplicas: 0
