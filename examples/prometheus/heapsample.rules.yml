# After a change, run: promtool test rules heapsample.rules.test.yml

groups:
  - name: heapsample-jvms
    rules:
      # One alert for each growing site. Its value is the seconds that are left.
      - alert: HeapLeakFillsHeap
        expr: >
          (heapsample_site_growing == 1)
          * on (job, instance, jvm_id) group_left ()
          (heapsample_jvm_time_until_full_seconds < 6 * 3600)
        for: 10m
        labels:
          severity: page
        annotations:
          summary: >-
            {{ $labels.site }} ({{ $labels.class }}) is growing, and the heap of {{ $labels.service_name }} will be
            full in {{ $value | humanizeDuration }}.
          action: heapsamplectl leaks {{ $labels.jvm_id }}

      # Needs no verdict, so it also catches a heap that has filled too fast for one.
      - alert: HeapNearlyFull
        expr: heapsample_jvm_heap_after_collection_bytes / heapsample_jvm_heap_max_bytes > 0.9
        for: 15m
        labels:
          severity: page
        annotations:
          summary: Collections leave the heap of {{ $labels.service_name }} {{ $value | humanizePercentage }} full.
          action: heapsamplectl top {{ $labels.jvm_id }}

      - alert: JvmOutOfMemory
        expr: increase(heapsample_jvm_out_of_memory_errors_total[15m]) > 0
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.service_name }} has thrown an OutOfMemoryError, and still runs."
          action: heapsamplectl status {{ $labels.jvm_id }}

      - alert: HeapsampleDropsSamples
        expr: >
          rate(heapsample_jvm_dropped_samples_total[10m]) > 0.05 * rate(heapsample_jvm_samples_total[10m])
        for: 15m
        labels:
          severity: ticket
        annotations:
          summary: The figures of {{ $labels.service_name }} are too low, because samples are being dropped.
          action: heapsamplectl status {{ $labels.jvm_id }}

  - name: heapsample-daemons
    rules:
      # A JVM that has ended has no series, so the daemon tells of it. After a restart of the daemon, JVMs count as
      # lost until they reconnect, which the delay covers.
      - alert: JvmLost
        expr: heapsample_daemon_jvms{state="lost"} > heapsample_daemon_jvms{state="lost"} offset 30m
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: A JVM on {{ $labels.instance }} was killed or has crashed.
          action: heapsamplectl list

      - alert: HeapsampleDown
        expr: up{job="heapsampled"} == 0
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: The daemon on {{ $labels.instance }} can't be scraped, so no leak there raises an alert.
          action: systemctl status heapsampled

      - alert: HeapsampleCannotSave
        expr: increase(heapsample_daemon_failed_saves_total[10m]) > 0
        for: 15m
        labels:
          severity: ticket
        annotations:
          summary: The daemon on {{ $labels.instance }} can't write checkpoints and post-mortems.
          action: journalctl -u heapsampled
