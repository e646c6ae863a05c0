import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * A service that does one kind of work a hundred times a second, beside 20 MB a second of garbage. The argument names
 * the kind; the first ones leak. "await SECONDS" replies once it has done that many seconds' work.
 */
public final class Service {
    private static final int TICKS_A_SECOND = 100;

    private static final List<Object> CATALOG = new ArrayList<>();
    private static final List<Object> REPLIES = new ArrayList<>();
    private static final Map<String, Meter> METERS = new ConcurrentHashMap<>();
    private static final CompletableFuture<Void> SHUTDOWN = new CompletableFuture<>();
    private static final Queue<byte[]> INBOX = new LinkedBlockingQueue<>();
    private static final ByteArrayOutputStream TRANSCRIPT = new ByteArrayOutputStream();
    private static final byte[] LINE = new byte[10_000];
    private static final Queue<byte[]> SESSIONS = new ArrayDeque<>();
    private static final Map<Long, byte[]> CACHE = new LinkedHashMap<>(16, 0.75f, true);

    private static volatile long ticks;
    private static volatile Object page;
    private static long requests = 1_000_000;

    /** 584 bytes in 13 objects, with its key and its node in the map. */
    private static final class Meter {
        final Map<String, Object> tags = new TreeMap<>();
        final AtomicLongArray buckets = new AtomicLongArray(16);
        final double[] percentiles = new double[12];

        Meter(String url) {
            tags.put("route", new int[4]);
            tags.put("status", new long[2]);
        }
    }

    private static final class Connection {
        final byte[] buffer = new byte[8192];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() throws InterruptedException {
            Thread.sleep(200);
        }
    }

    private Service() {}

    private static void repeat(int times, Runnable work) {
        for (int i = 0; i < times; i++) {
            work.run();
        }
    }

    private static Object parse() {
        return new char[500];
    }

    private static void loadCatalog() {
        for (int i = 0; i < 100_000; i++) {
            CATALOG.add(parse());
        }
    }

    private static void poll() {
        REPLIES.add(parse());
    }

    private static void record() {
        METERS.computeIfAbsent("/orders/" + requests++, Meter::new);
    }

    private static void awaitWork() {
        SHUTDOWN.thenRun(() -> {});
    }

    private static void query() {
        page = new Connection();
    }

    private static void receive() {
        INBOX.add(new byte[1000]);
    }

    private static void append() {
        TRANSCRIPT.write(LINE, 0, LINE.length);
    }

    private static void keepSome() {
        byte[] reply = new byte[1000];
        page = reply;
        if (requests++ % 21 == 0) {
            REPLIES.add(reply);
        }
    }

    private static void fillCache() {
        CACHE.put(requests++, new byte[1000]);
        if (CACHE.size() > 30_000) {
            CACHE.remove(CACHE.keySet().iterator().next());
        }
    }

    private static void openSession() {
        SESSIONS.add(new byte[1000]);
        if (SESSIONS.size() > 40_000) {
            SESSIONS.remove();
        }
    }

    private static void flow(int in, int out) {
        repeat(in, Service::receive);
        repeat(out, INBOX::poll);
    }

    private static Runnable workOf(String kind) {
        switch (kind) {
            case "shared-parser":
                loadCatalog();
                return () -> repeat(20, Service::poll);
            case "meters":
                return () -> repeat(40, Service::record);
            case "future-chain":
                return () -> repeat(400, Service::awaitWork);
            case "finalizers":
                return () -> repeat(3, Service::query);
            case "slow-consumer":
                return () -> flow(100, 80);
            case "one-buffer":
                return Service::append;
            case "among-garbage":
                return () -> repeat(420, Service::keepSome);
            case "two-leaks":
                return () -> {
                    repeat(40, Service::poll);
                    repeat(40, Service::record);
                };
            case "start-up":
                loadCatalog();
                return () -> {};
            case "filled":
                return () -> repeat(ticks < 15 * TICKS_A_SECOND ? 30 : 0, Service::poll);
            case "cache":
                return () -> repeat(30, Service::fillCache);
            case "sessions":
                return () -> repeat(20, Service::openSession);
            case "tides":
                return () -> flow(100, ticks / (6 * TICKS_A_SECOND) % 2 == 0 ? 60 : 140);
            default:
                throw new IllegalArgumentException("no kind " + kind);
        }
    }

    private static void serve(Runnable work) {
        for (long due = System.nanoTime(); ; ticks++) {
            work.run();
            repeat(200, () -> page = new byte[1000]);
            due += 1_000_000_000L / TICKS_A_SECOND;
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }

    public static void main(String[] args) throws Exception {
        Runnable work = workOf(args[0]);
        Thread worker = new Thread(() -> serve(work), "worker");
        worker.setDaemon(true);
        worker.start();
        new Driver().action("await", arguments -> {
            while (ticks < (long) arguments[0] * TICKS_A_SECOND) {
                Thread.sleep(50);
            }
        }).serve();
    }
}
