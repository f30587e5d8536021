apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  minReplicas: 2
  maxReplicas: 40
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
    - type: ContainerResource
      containerResource:
        name: memory
        container: app
        target: {type: AverageValue, averageValue: 500Mi}
    - type: Pods
      pods:
        metric: {name: in_flight}
        target: {type: AverageValue, averageValue: 2.5}
    - type: Object
      object:
        describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: main}
        metric: {name: waiting}
        target: {type: Value, value: 2k}
    - type: External
      external:
        metric:
          name: queue_length
          selector:
            matchLabels: {queue: orders}
        target: {type: AverageValue, averageValue: "30"}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 30
      selectPolicy: Min
      policies:
        - {type: Pods, value: 3, periodSeconds: 60}
        - {type: Percent, value: 50, periodSeconds: 120}
    scaleDown:
      selectPolicy: Disabled
