import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/** Goes about its work while censuses are taken, and checks its own results. A wrong one ends it with status 3. */
public final class Bystander {
    private static final List<Link> KEPT = new ArrayList<>();
    private static final List<long[]> PAGES = new ArrayList<>();
    private static final List<AtomicLong> ROUNDS = new CopyOnWriteArrayList<>();
    private static volatile Object sink;
    private static volatile boolean writing;
    private static ServerSocket server;
    private static FileChannel locked;

    private Bystander() {}

    /** 24 bytes. */
    private static final class Link {
        final Link next;
        final long value;

        Link(Link next, long value) {
            this.next = next;
            this.value = value;
        }
    }

    public static final class Plugin implements LongUnaryOperator {
        public Plugin() {}

        @Override
        public long applyAsLong(long value) {
            return value * 3;
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    private static Link chain() {
        Link head = null;
        for (int i = 1; i <= 1000; i++) {
            head = new Link(head, i);
        }
        return head;
    }

    private static boolean isWhole(Link head) {
        long sum = 0;
        for (Link link = head; link != null; link = link.next) {
            sum += link.value;
        }
        return sum == 500_500;
    }

    private static void keep(int thousands) {
        for (int i = 0; i < thousands; i++) {
            KEPT.add(chain());
        }
    }

    private static boolean churn() {
        sink = new byte[256 << 10];
        return isWhole(chain());
    }

    private static boolean loadClass() throws Exception {
        try (InputStream in = Bystander.class.getResourceAsStream("Bystander$Plugin.class")) {
            Object plugin = new Loader().define(in.readAllBytes()).getConstructor().newInstance();
            return ((LongUnaryOperator) plugin).applyAsLong(7) == 21;
        }
    }

    private static boolean startThread() throws InterruptedException {
        boolean[] whole = {false};
        Thread thread = new Thread(() -> whole[0] = isWhole(chain()));
        thread.start();
        thread.join();
        return whole[0];
    }

    private static boolean startProcess() throws Exception {
        return new ProcessBuilder("sh", "-c", "sleep 0.1; exit 7").start().waitFor() == 7;
    }

    private static boolean collect() throws InterruptedException {
        Thread.sleep(1000);
        System.gc(); // so that classes are unloaded
        return true;
    }

    private static void repeat(Callable<Boolean> round) {
        AtomicLong rounds = new AtomicLong();
        ROUNDS.add(rounds);
        Thread thread = new Thread(() -> {
            try {
                while (round.call()) {
                    rounds.incrementAndGet();
                    Thread.sleep(4);
                }
                System.err.println("a wrong result");
            } catch (Exception | Error problem) {
                problem.printStackTrace();
            }
            Runtime.getRuntime().halt(3);
        });
        thread.setDaemon(true);
        thread.start();
    }

    private static void work() {
        repeat(Bystander::churn);
        repeat(Bystander::loadClass);
        repeat(Bystander::startThread);
        repeat(Bystander::startProcess);
        repeat(Bystander::collect);
    }

    /** The JIT takes the link apart, since it never leaves the method. */
    private static long descend(int depth) {
        Link link = new Link(null, depth);
        if (depth == 0) {
            LockSupport.park();
            return 0;
        }
        return descend(depth - 1) + link.value;
    }

    /** Parks threads in compiled frames. Each holds one chain in a variable. */
    private static void park(int threads) {
        for (int i = 0; i < 100_000; i++) {
            LockSupport.unpark(Thread.currentThread());
            descend(10);
        }
        for (int i = 0; i < threads; i++) {
            Thread thread = new Thread(() -> {
                Link head = chain();
                descend(10);
                sink = head;
            });
            thread.setDaemon(true);
            thread.start();
            while (thread.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
    }

    /** Returns the port. */
    private static int open() throws IOException {
        locked = FileChannel.open(Path.of("locked"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        locked.lock();
        server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        return server.getLocalPort();
    }

    private static void close() throws IOException {
        locked.close();
        server.close();
    }

    private static void setPages(int mib) {
        PAGES.clear();
        for (int i = 0; i < mib * 16; i++) {
            PAGES.add(new long[(8 << 10) - 2]);
        }
    }

    /** Each thread writes one word of every page in its share, again and again. */
    private static void write(int threads) {
        writing = threads > 0;
        for (int t = 0; t < threads; t++) {
            int first = t;
            Thread thread = new Thread(() -> {
                while (writing) {
                    for (int i = first; i < PAGES.size(); i += threads) {
                        long[] page = PAGES.get(i);
                        for (int at = 0; at < page.length; at += 512) {
                            page[at]++;
                        }
                    }
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Until the heap is full. Only main's variable holds the chains. */
    private static void leak(int garbageKib) {
        List<Link> hoard = new ArrayList<>();
        while (true) {
            hoard.add(chain());
            for (int i = 0; i < garbageKib; i++) {
                sink = Arrays.copyOf(new byte[0], 1024);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("keep", arguments -> keep(arguments[0]))
            .query("whole", arguments -> KEPT.stream().allMatch(Bystander::isWhole))
            .action("work", arguments -> work())
            .query("rounds", arguments -> ROUNDS.stream().map(String::valueOf).collect(Collectors.joining(" ")))
            .query("unloaded", arguments -> ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount())
            .action("park", arguments -> park(arguments[0]))
            .query("open", arguments -> open())
            .action("close", arguments -> close())
            .action("pages", arguments -> setPages(arguments[0]))
            .action("write", arguments -> write(arguments[0]))
            .action("leak", arguments -> leak(arguments[0]))
            .serve();
    }
}
