# The image that scripts/image builds, where the nodes can pull it.
image: heapsample:0.1.0
imagePullSecrets: []

# Folders on each node. That of the agent must not be on a noexec mount.
node:
  agent: /opt/heapsample
  sockets: /run/heapsample
  state: /var/lib/heapsample

metrics:
  # A Secret with the key "token". The port shows every JVM, so it is open only with one.
  tokenSecret: ""
  port: 9477

# A privileged container that only sleeps, to run diagnose-pod and heapsamplectl in.
diagnose:
  enabled: true

resources:
  requests: {cpu: 10m, memory: 64Mi}
nodeSelector:
  kubernetes.io/os: linux
  kubernetes.io/arch: amd64
tolerations: []
