# Scrapes one host's daemon and each of its JVMs. For another host, add an entry to both lists.
# File names are relative to this file. heapsample.token is a copy of the daemon's token file.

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

  # The daemon's own health. Its page repeats the JVMs, which the job above already has.
  - job_name: heapsampled
    authorization:
      credentials_file: heapsample.token
    static_configs:
      - targets: ["localhost:9477"]
    metric_relabel_configs:
      - source_labels: [__name__]
        regex: heapsample_(jvm|site)_.*
        action: drop
