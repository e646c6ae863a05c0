rule_files:
  - heapsample.rules.yml

evaluation_interval: 1m

tests:
  - name: only a confirmed leak in a heap that is full within six hours pages
    interval: 1m
    input_series:
      - series: heapsample_finding_confirmed{jvm_id="a", service_name="Shop", site="Shop.open:54", class="long[]"}
        values: 1x30
      - series: heapsample_finding_confirmed{jvm_id="a", service_name="Shop", site="Shop.draw:77", class="byte[]"}
        values: 0x30
      - series: heapsample_jvm_time_until_full_seconds{jvm_id="a", service_name="Shop"}
        values: 21540x30
      - series: heapsample_finding_confirmed{jvm_id="b", service_name="Mail", site="Mail.send:9", class="byte[]"}
        values: 1x30
      - series: heapsample_jvm_time_until_full_seconds{jvm_id="b", service_name="Mail"}
        values: 21660x30
      - series: heapsample_finding_confirmed{jvm_id="c", service_name="Feed", site="Feed.warm:3", class="byte[]"}
        values: 1x5 0x25
      - series: heapsample_jvm_time_until_full_seconds{jvm_id="c", service_name="Feed"}
        values: 600x5 stale
    alert_rule_test:
      - {eval_time: 9m, alertname: HeapLeakFillsHeap, exp_alerts: []}
      - eval_time: 10m
        alertname: HeapLeakFillsHeap
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop, site: "Shop.open:54", class: "long[]"}
            exp_annotations:
              summary: Shop.open:54 (long[]) leaks, and the heap of Shop will be full in 5h 59m 0s.
              action: heapsamplectl leaks a

  - name: a leak pages on time although its line changes and it gains a holder, and a brief finding beside it does not
    interval: 1m
    input_series:
      - series: heapsample_finding_confirmed{jvm_id="a", service_name="Shop", site="Shop.tag:7", class="byte[]"}
        values: 1 1 1 stale
      - series: heapsample_finding_confirmed{jvm_id="a", service_name="Shop", site="Shop.tag:8", class="byte[]"}
        values: _x3 1 1 1 stale
      - series: >-
          heapsample_finding_confirmed{jvm_id="a", service_name="Shop", site="Shop.tag:7", class="byte[]",
          holder="Shop.METERS"}
        values: _x6 1x10
      - series: heapsample_finding_confirmed{jvm_id="a", service_name="Shop", site="Shop.warm:3", class="byte[]"}
        values: 1 stale
      - series: heapsample_jvm_time_until_full_seconds{jvm_id="a", service_name="Shop"}
        values: 600x30
    alert_rule_test:
      - eval_time: 10m
        alertname: HeapLeakFillsHeap
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop, site: "Shop.tag:7", class: "byte[]"}
            exp_annotations:
              summary: Shop.tag:7 (byte[]) leaks, and the heap of Shop will be full in 10m 0s.
              action: heapsamplectl leaks a

  - name: a leak outside the heap pages when it nears a limit, and is reported in the end if it has none
    interval: 1m
    input_series:
      - series: heapsample_finding_confirmed{jvm_id="a", service_name="Shop", kind="direct", site="Shop.read:7"}
        values: 1x130
      - series: heapsample_finding_time_until_limit_seconds{jvm_id="a", service_name="Shop", kind="direct", site="Shop.read:7"}
        values: 600x20 stale
      - series: heapsample_jvm_time_until_full_seconds{jvm_id="a", service_name="Shop"}
        values: 600x130
      - series: heapsample_finding_confirmed{jvm_id="b", service_name="Feed", kind="direct", site="Feed.scratch:9"}
        values: 0x130
      - series: heapsample_finding_time_until_limit_seconds{jvm_id="b", service_name="Feed", kind="direct", site="Feed.scratch:9"}
        values: 600x130
    alert_rule_test:
      - {eval_time: 15m, alertname: HeapLeakFillsHeap, exp_alerts: []}
      - eval_time: 10m
        alertname: LeakOutsideHeapReachesLimit
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop, kind: direct}
            exp_annotations:
              summary: Shop leaks outside its heap (direct), and reaches a limit in 10m 0s.
              action: heapsamplectl leaks a
      - eval_time: 2h
        alertname: LeakOutsideHeap
        exp_alerts:
          - exp_labels: {severity: ticket, jvm_id: a, service_name: Shop, kind: direct}
            exp_annotations:
              summary: Shop has been leaking outside its heap (direct) for two hours.
              action: heapsamplectl leaks a

  - name: a container that stays nearly full pages
    interval: 1m
    input_series:
      - series: heapsample_jvm_memory_room_bytes{jvm_id="a", service_name="Shop"}
        values: 3x20
      - series: heapsample_jvm_memory_limit_bytes{jvm_id="a", service_name="Shop"}
        values: 100x20
    alert_rule_test:
      - eval_time: 15m
        alertname: ContainerNearlyFull
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop}
            exp_annotations:
              summary: The container of Shop has 3% of its memory left.
              action: heapsamplectl status a

  - name: a heap that stays nearly full pages, and one that a collection empties does not
    interval: 1m
    input_series:
      - series: heapsample_jvm_heap_after_collection_bytes{jvm_id="a", service_name="Shop"}
        values: 95x30
      - series: heapsample_jvm_heap_max_bytes{jvm_id="a", service_name="Shop"}
        values: 100x30
      - series: heapsample_jvm_heap_after_collection_bytes{jvm_id="b", service_name="Mail"}
        values: 95x10 40 95x19
      - series: heapsample_jvm_heap_max_bytes{jvm_id="b", service_name="Mail"}
        values: 100x30
    alert_rule_test:
      - {eval_time: 14m, alertname: HeapNearlyFull, exp_alerts: []}
      - eval_time: 20m
        alertname: HeapNearlyFull
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop}
            exp_annotations:
              summary: Collections leave the heap of Shop 95% full.
              action: heapsamplectl top a

  - name: a JVM that goes on collecting pages, and one long pause does not
    interval: 1m
    input_series:
      - series: heapsample_jvm_gc_pause_ratio{jvm_id="a", service_name="Shop"}
        values: 0.02 0.9x10
      - series: heapsample_jvm_gc_pause_ratio{jvm_id="b", service_name="Mail"}
        values: 0.02 0.02 1 1 0.02x7
    alert_rule_test:
      - eval_time: 3m
        alertname: JvmMostlyCollecting
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop}
            exp_annotations:
              summary: Shop spends 90% of its time in GC pauses.
              action: heapsamplectl leaks a

  - name: the first OutOfMemoryError pages for a while, and not again after a gap in the scrapes
    interval: 1m
    input_series:
      - series: heapsample_daemon_jvm_out_of_memory_time_seconds{jvm_id="a", service_name="Shop"}
        values: 1700000000x16 _x20 1700000000x20
    alert_rule_test:
      - eval_time: 0m
        alertname: JvmOutOfMemory
        exp_alerts:
          - exp_labels: {severity: page, jvm_id: a, service_name: Shop}
            exp_annotations:
              summary: Shop has thrown an OutOfMemoryError.
              action: heapsamplectl status a
      - {eval_time: 16m, alertname: JvmOutOfMemory, exp_alerts: []}
      - {eval_time: 45m, alertname: JvmOutOfMemory, exp_alerts: []}

  - name: an incident that was dropped before the first scrape is reported
    interval: 1m
    input_series:
      - series: heapsample_daemon_dropped_incidents_total{instance="one"}
        values: 1x20
      - series: heapsample_daemon_dropped_incidents_total{instance="two"}
        values: 0x20
    alert_rule_test:
      - eval_time: 0m
        alertname: HeapsampleDropsIncidents
        exp_alerts:
          - exp_labels: {severity: ticket, instance: one}
            exp_annotations:
              summary: The daemon on one has no snapshot of an OutOfMemoryError.
              action: journalctl -u heapsampled
      - {eval_time: 16m, alertname: HeapsampleDropsIncidents, exp_alerts: []}

  - name: drops count once they are a twentieth of the samples
    interval: 1m
    input_series:
      - series: heapsample_jvm_dropped_samples_total{jvm_id="a", service_name="Shop"}
        values: 0+60x30
      - series: heapsample_jvm_samples_total{jvm_id="a", service_name="Shop"}
        values: 0+1000x30
      - series: heapsample_jvm_dropped_samples_total{jvm_id="b", service_name="Mail"}
        values: 0+40x30
      - series: heapsample_jvm_samples_total{jvm_id="b", service_name="Mail"}
        values: 0+1000x30
    alert_rule_test:
      - eval_time: 30m
        alertname: HeapsampleDropsSamples
        exp_alerts:
          - exp_labels: {severity: ticket, jvm_id: a, service_name: Shop}
            exp_annotations:
              summary: The figures of Shop are too low, because samples are being dropped.
              action: heapsamplectl status a

  - name: a JVM that stays lost is reported, and those that reconnect are not
    interval: 1m
    input_series:
      - series: heapsample_daemon_jvm_lost_time_seconds{instance="one", jvm_id="a", service_name="Shop"}
        values: 1700000000x30
      - series: heapsample_daemon_jvm_lost_time_seconds{instance="one", jvm_id="b", service_name="Mail"}
        values: 1700000000 stale
    alert_rule_test:
      - eval_time: 1m
        alertname: JvmLost
        exp_alerts:
          - exp_labels: {severity: ticket, instance: one, jvm_id: a, service_name: Shop}
            exp_annotations:
              summary: Shop on one was killed or has crashed.
              action: heapsamplectl top a
      - {eval_time: 16m, alertname: JvmLost, exp_alerts: []}

  - name: a daemon that is down is reported, and the target of a JVM that has ended is not
    interval: 1m
    input_series:
      - series: up{job="heapsampled", instance="one"}
        values: 1 0x20
      - series: up{job="heapsample", instance="one"}
        values: 1 0x20
    alert_rule_test:
      - {eval_time: 10m, alertname: HeapsampleDown, exp_alerts: []}
      - eval_time: 11m
        alertname: HeapsampleDown
        exp_alerts:
          - exp_labels: {severity: ticket, job: heapsampled, instance: one}
            exp_annotations:
              summary: The daemon on one can't be scraped, so no leak there raises an alert.
              action: systemctl status heapsampled

  - name: saves that go on failing are reported, and a single failure is not
    interval: 1m
    input_series:
      - series: heapsample_daemon_failed_saves_total{instance="one"}
        values: 0+1x30
      - series: heapsample_daemon_failed_saves_total{instance="two"}
        values: 0x15 1x15
    alert_rule_test:
      - eval_time: 20m
        alertname: HeapsampleCannotSave
        exp_alerts:
          - exp_labels: {severity: ticket, instance: one}
            exp_annotations:
              summary: The daemon on one can't write checkpoints and post-mortems.
              action: journalctl -u heapsampled
