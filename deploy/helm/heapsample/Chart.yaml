apiVersion: v2
name: heapsample
description: An always-on heap profiler for the JVMs of each node
type: application
version: 0.1.0
appVersion: 0.1.0
