# The rights that docs/kubernetes.md lists, for the Deployment "web".
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web-scaler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: web-scaler
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [web]
    verbs: [get, patch]
  # To see pauses, the ready count and rollouts. Without this rule they are ignored.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [web]
    verbs: [get]
  # Only for leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [web-scaler]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web-scaler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: web-scaler
subjects:
  - kind: ServiceAccount
    name: web-scaler
