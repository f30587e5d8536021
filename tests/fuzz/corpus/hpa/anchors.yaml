kind: Service
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  scaleTargetRef: {kind: Deployment, name: web}
  maxReplicas: 10
  behavior:
    scaleUp: &up {stabilizationWindowSeconds: 9, tolerance: 0}
    scaleDown: {tolerance: 50m, <<: [*up]}
