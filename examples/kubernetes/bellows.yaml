# Two copies of `bellows run` that watch the Deployment "web". Put in your image, your Prometheus and
# your queries, and apply this folder in that Deployment's namespace:
#
#   kubectl apply --namespace NAMESPACE --filename examples/kubernetes/
apiVersion: v1
kind: ConfigMap
metadata:
  name: bellows
data:
  bellows.conf: |
    host.prometheus.url = http://prometheus.monitoring:9090
    host.queued.query = sum(jobs_waiting{namespace="$namespace", app="$workload"})
    host.busy_slots.pod_query = sum by (pod) (jobs_running{namespace="$namespace", app="$workload"})
    host.arrivals.query = jobs_received_total{namespace="$namespace", app="$workload"}

    [pool web]
    # It only says what it would do, until this is false.
    dry_run = true
    strategy = adaptive
    objective.wait = 30s
    slots_per_instance = 4
    min_instances = 1
    max_instances = 20
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bellows
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: bellows
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bellows
      # For a Prometheus that heeds these. Its operator needs a PodMonitor instead.
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      serviceAccountName: bellows
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: bellows
      containers:
        - name: bellows
          image: registry.example/bellows:1.1.0  # Yours, from the Dockerfile.
          args:
            - run
            - /etc/bellows/bellows.conf
            - --lease=bellows
            - --listen=0.0.0.0:9464
            - --journal=/var/lib/bellows/pools.jsonl
          ports:
            - name: http
              containerPort: 9464
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi, ephemeral-storage: 1280Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # A folder, since a file that is mounted with subPath is never updated.
            - {name: config, mountPath: /etc/bellows, readOnly: true}
            - {name: journal, mountPath: /var/lib/bellows}
      volumes:
        - name: config
          configMap: {name: bellows}
        # The journal takes up to 1 GiB, and goes with its pod.
        - name: journal
          emptyDir: {sizeLimit: 1280Mi}
