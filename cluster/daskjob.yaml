# For the Dask Kubernetes operator, which starts the cluster, runs the job and removes the cluster.
# Set the image and the two URLs, then:
#   kubectl create secret generic yelpfe-s3 --from-env-file=s3.env
#   kubectl apply -f cluster/daskjob.yaml
#   kubectl logs --follow yelpfe-runner
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: yelpfe
spec:
  job:
    spec:
      restartPolicy: OnFailure # the same command resumes
      automountServiceAccountToken: false
      containers:
        - name: job
          image: &image registry.example/yelpfe:0.1.0
          args: [with-workers, yelpfe, run, "s3://BUCKET/yelp", -o, "s3://BUCKET/store"]
          envFrom: &s3
            - secretRef: { name: yelpfe-s3 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
  cluster:
    spec:
      worker:
        replicas: 8
        spec:
          automountServiceAccountToken: false
          containers:
            - name: worker
              image: *image
              # The operator sets DASK_WORKER_NAME and DASK_SCHEDULER_ADDRESS.
              args: [dask, worker, --name, $(DASK_WORKER_NAME), --nthreads, "1", --memory-limit, 2GB, --no-dashboard]
              env:
                - name: DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE # a task's memory can't be spilled
                  value: "False"
              envFrom: *s3
              resources:
                requests: { cpu: "1", memory: 2Gi }
                limits: { memory: 2Gi }
      scheduler:
        spec:
          automountServiceAccountToken: false
          containers:
            - name: scheduler
              image: *image
              args: [dask, scheduler, --no-dashboard]
              ports:
                - { name: tcp-comm, containerPort: 8786, protocol: TCP }
                - { name: http-dashboard, containerPort: 8787, protocol: TCP }
              readinessProbe:
                httpGet: { port: http-dashboard, path: /health }
              resources:
                requests: { cpu: 500m, memory: 1Gi }
        service:
          type: ClusterIP
          selector:
            dask.org/cluster-name: yelpfe
            dask.org/component: scheduler
          ports:
            - { name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP }
            - { name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP }
---
# Whoever reaches a scheduler or a worker can run code on it. This admits only the job's own pods and the operator.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yelpfe
spec:
  podSelector: &ours
    matchLabels:
      dask.org/cluster-name: yelpfe
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: *ours
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: dask-operator
