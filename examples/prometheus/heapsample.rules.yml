# After a change, run: promtool test rules heapsample.rules.test.yml

groups:
  - name: heapsample-jvms
    rules:
      # One alert for each leak. Its value is the seconds that are left. A leak of many lines is named after now one and
      # now another, and a census adds its holder, so neither of those may start the 10 minutes again.
      - alert: HeapLeakFillsHeap
        expr: >
          (max without (kind, holder) (
            max_over_time(heapsample_finding_confirmed{kind!~"direct|native|classes|threads"}[8m])) == 1)
          * on (job, instance, jvm_id) group_left ()
          (heapsample_jvm_time_until_full_seconds < 6 * 3600)
        for: 10m
        labels:
          severity: page
        annotations:
          summary: >-
            {{ $labels.site }} ({{ $labels.class }}) leaks, and the heap of {{ $labels.service_name }} will be
            full in {{ $value | humanizeDuration }}.
          action: heapsamplectl leaks {{ $labels.jvm_id }}

      - alert: LeakOutsideHeapReachesLimit
        expr: >
          min without (site, class, holder) (
            heapsample_finding_time_until_limit_seconds{kind!="heap"} and heapsample_finding_confirmed == 1) < 6 * 3600
        for: 10m
        labels:
          severity: page
        annotations:
          summary: >-
            {{ $labels.service_name }} leaks outside its heap ({{ $labels.kind }}), and reaches a limit in
            {{ $value | humanizeDuration }}.
          action: heapsamplectl leaks {{ $labels.jvm_id }}

      # With no container there may be no limit but the host's memory.
      - alert: LeakOutsideHeap
        expr: max without (site, class, holder) (heapsample_finding_confirmed{kind!="heap"}) == 1
        for: 2h
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.service_name }} has been leaking outside its heap ({{ $labels.kind }}) for two hours."
          action: heapsamplectl leaks {{ $labels.jvm_id }}

      - alert: ContainerNearlyFull
        expr: heapsample_jvm_memory_room_bytes / heapsample_jvm_memory_limit_bytes < 0.05
        for: 15m
        labels:
          severity: page
        annotations:
          summary: The container of {{ $labels.service_name }} has {{ $value | humanizePercentage }} of its memory left.
          action: heapsamplectl status {{ $labels.jvm_id }}

      # Needs no verdict, so it also catches a heap that has filled too fast for one.
      - alert: HeapNearlyFull
        expr: heapsample_jvm_heap_after_collection_bytes / heapsample_jvm_heap_max_bytes > 0.9
        for: 15m
        labels:
          severity: page
        annotations:
          summary: Collections leave the heap of {{ $labels.service_name }} {{ $value | humanizePercentage }} full.
          action: heapsamplectl top {{ $labels.jvm_id }}

      # Such a JVM may go on for hours with no OutOfMemoryError, and serve nobody.
      - alert: JvmMostlyCollecting
        expr: heapsample_jvm_gc_pause_ratio > 0.5
        for: 2m
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.service_name }} spends {{ $value | humanizePercentage }} of its time in GC pauses."
          action: heapsamplectl leaks {{ $labels.jvm_id }}

      - alert: HeapsampleDropsSamples
        expr: >
          rate(heapsample_jvm_dropped_samples_total[10m]) > 0.05 * rate(heapsample_jvm_samples_total[10m])
        for: 15m
        labels:
          severity: ticket
        annotations:
          summary: The figures of {{ $labels.service_name }} are too low, because samples are being dropped.
          action: heapsamplectl status {{ $labels.jvm_id }}

  # "X unless X == what X was 15 minutes ago" holds for 15 minutes after X has changed, or has first appeared.
  # increase() would miss the second, and so all that happens before a scrape.
  - name: heapsample-daemons
    rules:
      # The daemon tells of these two, so they also fire for a JVM that has ended or that was never scraped.
      - alert: JvmOutOfMemory
        expr: >
          heapsample_daemon_jvm_out_of_memory_time_seconds
          unless heapsample_daemon_jvm_out_of_memory_time_seconds
          == last_over_time(heapsample_daemon_jvm_out_of_memory_time_seconds[1d] offset 15m)
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.service_name }} has thrown an OutOfMemoryError."
          action: heapsamplectl status {{ $labels.jvm_id }}

      # After a restart of the daemon, a JVM counts as lost until it reconnects, which the delay covers.
      - alert: JvmLost
        expr: >
          heapsample_daemon_jvm_lost_time_seconds
          unless heapsample_daemon_jvm_lost_time_seconds
          == last_over_time(heapsample_daemon_jvm_lost_time_seconds[1d] offset 15m)
        for: 1m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.service_name }} on {{ $labels.instance }} was killed or has crashed."
          action: heapsamplectl top {{ $labels.jvm_id }}

      - alert: HeapsampleDropsIncidents
        expr: >
          heapsample_daemon_dropped_incidents_total > 0
          unless heapsample_daemon_dropped_incidents_total
          == last_over_time(heapsample_daemon_dropped_incidents_total[1d] offset 15m)
        labels:
          severity: ticket
        annotations:
          summary: The daemon on {{ $labels.instance }} has no snapshot of an OutOfMemoryError.
          action: journalctl -u heapsampled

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
