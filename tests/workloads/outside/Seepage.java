import java.io.IOException;
import java.io.InputStream;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** A service with one habit outside its heap, at 20 ticks a second, beside 20 MB of garbage. It asks for no collection. */
public final class Seepage {
    private static final int TICKS_A_SECOND = 20;
    private static final Queue<ByteBuffer> POOL = new ArrayDeque<>();
    private static final List<Object> DRIVERS = new ArrayList<>();
    private static final List<Object> CODECS = new ArrayList<>();
    private static final List<byte[]> NOTES = new ArrayList<>();
    private static final Generator GENERATOR = new Generator();
    private static volatile Object page;
    private static volatile long ticks;

    private Seepage() {}

    public static final class Plugin {}

    /** Its class file is the pattern for generated classes, whose names have a number in the place of the zeros. */
    static final class Made0000000 {}

    private static final class Generator extends ClassLoader {
        private String pattern;
        private int made;

        void make() throws IOException {
            if (pattern == null) {
                try (InputStream in = Seepage.class.getResourceAsStream("Seepage$Made0000000.class")) {
                    pattern = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
                }
            }
            byte[] file = pattern.replace("0000000", "" + (1_000_000 + made++)).getBytes(StandardCharsets.ISO_8859_1);
            defineClass(null, file, 0, file.length);
        }
    }

    private static void read() {
        POOL.add(ByteBuffer.allocateDirect(32 * 1024)); // direct
    }

    private static void scratch() {
        ByteBuffer.allocateDirect(48 * 1024);
    }

    private static Object deploy() throws Exception {
        try (URLClassLoader loader = Natives.newLoader()) {
            return loader.loadClass("Seepage$Plugin").getConstructor().newInstance(); // loaders
        }
    }

    private static ExecutorService connect() {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.execute(Thread::yield); // threads
        return pool;
    }

    private static void decode(int way) {
        Natives.take(way, 100 * 1024); // native
    }

    private static void encode() {
        Natives.give(Natives.MALLOC, Natives.take(Natives.MALLOC, 1 << 20), 0);
    }

    private static void compress() {
        CODECS.add(new Deflater()); // deflaters
    }

    private static void note() {
        NOTES.add(new byte[1000]); // heap
    }

    private static void repeat(int times, Runnable work) {
        for (int i = 0; i < times; i++) {
            work.run();
        }
    }

    private static void tick(String habit) throws Exception {
        switch (habit) {
            case "direct":
                repeat(5, Seepage::read);
                repeat(5, Seepage::scratch);
                break;
            case "loaders":
                DRIVERS.add(deploy());
                break;
            case "classes":
                GENERATOR.make();
                break;
            case "threads":
                page = ticks % 2 == 0 ? connect() : null;
                break;
            case "native":
            case "mmap":
                decode(habit.equals("mmap") ? Natives.MMAP : Natives.MALLOC);
                encode();
                break;
            case "deflaters":
                compress();
                break;
            case "native-and-heap":
                decode(Natives.MALLOC);
                repeat(50, Seepage::note);
                break;
            case "scratch":
                repeat(5, Seepage::scratch);
                break;
            case "filled":
                repeat(ticks < 5 * TICKS_A_SECOND ? 10 : 0, Seepage::read);
                page = ticks < 5 * TICKS_A_SECOND ? connect() : null;
                break;
            case "released":
                page = deploy();
                connect().shutdown();
                encode();
                break;
            default:
                throw new IllegalArgumentException("no habit " + habit);
        }
    }

    private static void serve(String habit) {
        try {
            for (long due = System.nanoTime(); ; ticks++) {
                tick(habit);
                repeat(1000, () -> page = new byte[1000]);
                due += 1_000_000_000L / TICKS_A_SECOND;
                LockSupport.parkNanos(due - System.nanoTime());
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Natives.load();
        Thread worker = new Thread(() -> serve(args[0]), "worker");
        worker.setDaemon(true);
        worker.start();
        new Driver().action("await", arguments -> {
            while (ticks < (long) arguments[0] * TICKS_A_SECOND) {
                Thread.sleep(50);
            }
        }).serve();
        System.exit(0);
    }
}
