# An agent on each node. Build the image with deploy/Containerfile, and name your copy of it below.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pybpftrace
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pybpftrace
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pybpftrace
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # It sees the node's processes, and through the first of them the runtime's files.
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: amd64
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: pybpftrace:0.1.0
          # Whoever can reach the pod can read the names of functions; a NetworkPolicy limits that.
          args: ["agent", "--listen", "[$(POD_IP)]:9464", "--label", "host=$(NODE_NAME)"]
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          envFrom:
            - secretRef:
                name: pybpftrace
                optional: true
          ports:
            - name: http
              containerPort: 9464
          readinessProbe:
            httpGet:
              path: /
              port: http
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          resources:
            requests:
              cpu: 10m
              memory: 96Mi
            limits:
              memory: 512Mi
          volumeMounts:
            - name: recordings
              mountPath: /var/lib/pybpftrace
      volumes:
        - name: recordings
          emptyDir: {}
