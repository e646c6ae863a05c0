# Scrapes this host's daemon and each of its JVMs. The port has no TLS, so reach another host's through a tunnel, as
# docs/monitoring.md shows, and add the tunnel's end to both lists.
# File names are relative to this file. heapsample.token is a copy of the daemon's token that only Prometheus may read.

global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files:
  - heapsample.rules.yml

scrape_configs:
  # A target for each running JVM. The list and the metrics both need the token.
  - job_name: heapsample
    authorization:
      credentials_file: heapsample.token
    http_sd_configs:
      - url: http://localhost:9477/v1/targets
        refresh_interval: 1m
        authorization:
          credentials_file: heapsample.token

  # The daemon's own health, and which JVMs ran out of memory or were lost. Its page also repeats the JVMs' series,
  # which the job above already has.
  - job_name: heapsampled
    authorization:
      credentials_file: heapsample.token
    static_configs:
      - targets: ["localhost:9477"]
    metric_relabel_configs:
      - source_labels: [__name__]
        regex: heapsample_(jvm|site)_.*
        action: drop
