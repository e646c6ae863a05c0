"""The JVM flags under which tests/workloads/Habits.java gives a verdict in seconds."""
LIGHT = "-XX:TieredStopAtLevel=1"

# With "trickle", a young collection comes about twice a second, and promotes what has survived one before.
SERIAL = ("-XX:+UseSerialGC", "-Xms256m", "-Xmn16m", "-XX:MaxTenuringThreshold=1")
