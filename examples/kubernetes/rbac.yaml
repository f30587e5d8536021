# The least that bellows needs to scale the Deployment "web". docs/run.md says what each right is for.
# For a further pool, add its workload to the first two rules and its state to the last.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bellows
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bellows
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [web]
    verbs: [get, patch]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [web]
    verbs: [get]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  # `patch` is for the deletion cost, but allows changes to any pod of the namespace, such as to its
  # image. Without it bellows still scales, and Kubernetes picks the pods to delete.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
  # These two are created by requests that name them, so `create` is limited as well.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [bellows]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [bellows-state-web]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bellows
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: bellows
subjects:
  - kind: ServiceAccount
    name: bellows
