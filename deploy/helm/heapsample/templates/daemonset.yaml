apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: heapsample
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  template:
    metadata:
      labels: *labels
    spec:
      # The daemon knows a JVM by its pid on the node.
      hostPID: true
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      initContainers:
        - name: agent
          image: {{ .Values.image | quote }}
          command: [install-agent, /node]
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: agent, mountPath: /node}
      containers:
        - name: daemon
          image: {{ .Values.image | quote }}
          command:
            - heapsampled
            {{- if .Values.metrics.tokenSecret }}
            - --listen=0.0.0.0:{{ .Values.metrics.port }}
            - --token-file=/token/token
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
            {{- end }}
          securityContext: *confined
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: sockets, mountPath: /run/heapsample}
            - {name: state, mountPath: /var/lib/heapsample}
            {{- if .Values.metrics.tokenSecret }}
            - {name: token, mountPath: /token, readOnly: true}
            {{- end }}
        {{- if .Values.diagnose.enabled }}
        - name: ctl
          image: {{ .Values.image | quote }}
          command: [sleep, infinity]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: sockets, mountPath: /run/heapsample}
        {{- end }}
      volumes:
        {{- range $name, $path := .Values.node }}
        - name: {{ $name }}
          hostPath: {path: {{ $path | quote }}, type: DirectoryOrCreate}
        {{- end }}
        {{- with .Values.metrics.tokenSecret }}
        - name: token
          secret: {secretName: {{ . | quote }}, defaultMode: 0400}
        {{- end }}
