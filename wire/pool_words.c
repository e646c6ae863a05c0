#include "wire/pool_words.h"

#include <stdlib.h>
#include <string.h>

/* No word here may tell anything of a person, as "admin" or a first name would. */
/* clang-format off */
const char pool_words[][POOL_WORD_SIZE] = {
    "accept", "acceptor", "account", "active", "activemq", "actor", "agent", "ajp", "akka", "alive", "amqp",
    "analytics", "api", "app", "application", "apr", "async", "attach", "audit", "auth", "auto", "aws", "background",
    "backup", "batch", "batcher", "billing", "bio", "blocking", "boot", "boss", "bounded", "broker", "buffer", "bus",
    "c", "c1", "c2", "cache", "cached", "call", "callback", "cart", "cassandra", "catalina", "channel", "check",
    "checker", "checkout", "checkpoint", "child", "clean", "cleaner", "cleanup", "client", "closer", "cluster",
    "collector", "commit", "committer", "common", "compaction", "compiler", "computation", "conc", "concurrent",
    "connect", "connection", "connector", "consumer", "container", "context", "control", "controller", "coordinator",
    "core", "cron", "customer", "cxn", "daemon", "data", "database", "db", "default", "delay", "delivery", "destroy",
    "dispatch", "dispatcher", "download", "downloader", "driver", "ec2", "elastic", "elasticsearch", "election", "elg",
    "email", "endpoint", "engine", "epoll", "eureka", "event", "eventloop", "eviction", "evictor", "exec", "execution",
    "executor", "expiration", "expiry", "export", "exporter", "factory", "feed", "fetch", "fetcher", "file",
    "finalizer", "flush", "flusher", "follower", "fork", "g1", "gateway", "gc", "global", "group", "grpc", "h2",
    "handler", "handshake", "health", "heapsample", "heartbeat", "helper", "hikari", "holder", "hook", "housekeeper",
    "http", "http2", "https", "hystrix", "i/o", "idle", "import", "importer", "inactivity", "inbound", "index",
    "indexer", "ingest", "init", "internal", "inventory", "invoice", "io", "java", "jdbc", "jersey", "jetty", "jfr",
    "jms", "jmx", "job", "join", "journal", "jsse", "jvm", "k8s", "kafka", "keep", "keeper", "kqueue", "launch",
    "leader", "learner", "lettuce", "listener", "loader", "local", "log", "log4j", "log4j2", "logback", "logger",
    "logging", "login", "loop", "looper", "main", "maintenance", "management", "manager", "merge", "message",
    "metadata", "metrics", "monitor", "mq", "mqtt", "mysql", "net", "netty", "network", "new", "nio", "nio2",
    "notification", "off", "ok", "okhttp", "openssl", "order", "orders", "outbound", "parallel", "parser", "payment",
    "payments", "peer", "periodic", "persistence", "pipeline", "plane", "poll", "poller", "pool", "process",
    "processor", "producer", "proxy", "publisher", "purge", "qtp", "quartz", "query", "queue", "quorum", "rabbit",
    "reactor", "read", "reader", "reaper", "receive", "receiver", "recorder", "recovery", "recv", "redis", "reference",
    "refresh", "remote", "renew", "replica", "replication", "report", "reporter", "req", "request", "response", "retry",
    "rmi", "rpc", "runner", "rx", "s3", "scan", "scanner", "scheduled", "scheduler", "scheduling", "sdk", "search",
    "selector", "send", "sender", "server", "service", "servlet", "session", "shard", "shared", "shutdown", "signal",
    "single", "sink", "snapshot", "socket", "source", "spring", "ssl", "standard", "start", "startup", "stats", "stop",
    "storage", "store", "stream", "subscriber", "sweeper", "sync", "system", "task", "tcp", "tenant", "test", "thread",
    "threads", "tick", "timeout", "timer", "tomcat", "tracker", "transaction", "transport", "udp", "unparker", "update",
    "updater", "upload", "uploader", "user", "utility", "vert", "vertx", "virtual", "vm", "wait", "watch", "watchdog",
    "watcher", "web", "websocket", "wheel", "work", "worker", "workers", "write", "writer", "x", "xnio", "zk",
    "zookeeper",
};
/* clang-format on */

const size_t pool_word_count = sizeof pool_words / sizeof *pool_words;

static int compare(const void *word, const void *entry)
{
    return memcmp(word, entry, POOL_WORD_SIZE);
}

bool pool_words_have(const char *word, size_t length)
{
    char lower[POOL_WORD_SIZE] = "";
    if (length >= sizeof lower)
        return false;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)(word[i] >= 'A' && word[i] <= 'Z' ? word[i] - 'A' + 'a' : word[i]);
    return bsearch(lower, pool_words, pool_word_count, sizeof *pool_words, compare) != NULL;
}
