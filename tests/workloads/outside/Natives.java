import java.io.File;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** Takes and gives back memory outside the heap on command. -Dleaky names the library of tests/jvm/native/leaky.c. */
public final class Natives {
    static final int MALLOC = 0;
    static final int MMAP = 5;

    private static final List<long[]> BLOCKS = new ArrayList<>();
    private static final List<Object> KEPT = new ArrayList<>();
    private static final AtomicInteger FAULTS = new AtomicInteger();
    private static final List<Thread> STORM = new ArrayList<>();
    private static volatile boolean storming;

    private Natives() {}

    static native long take(int way, int size);

    static native void give(int way, long address, int size);

    static native long replace(long address, int size);

    static native void takeInNativeThread(int count, int size);

    static native int churn(int count, int size);

    static native int churnInChild();

    static native void churnWhileCritical(byte[] array);

    static native long addressOfMalloc();

    static void load() {
        System.load(System.getProperty("leaky"));
    }

    /** Loads another copy of the library, which goes with its loader. */
    public static final class Guest {
        static {
            System.load(System.getProperty("guest"));
        }
    }

    static URLClassLoader newLoader() {
        return new URLClassLoader(new URL[] {Natives.class.getProtectionDomain().getCodeSource().getLocation()}, null);
    }

    private static void keep(int way, int count, int size) {
        for (int i = 0; i < count; i++) {
            BLOCKS.add(new long[] {way, take(way, size), size}); // takes
        }
    }

    private static void giveAll() {
        BLOCKS.forEach(block -> give((int) block[0], block[1], (int) block[2]));
        BLOCKS.clear();
    }

    private static void keepBuffers(int count, int size) {
        for (int i = 0; i < count; i++) {
            KEPT.add(ByteBuffer.allocateDirect(size)); // buffers
        }
    }

    private static void dropBuffers(int count, int size) {
        for (int i = 0; i < count; i++) {
            ByteBuffer.allocateDirect(size);
        }
    }

    private static void keepUnsafe(int count, int size) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Method allocate = unsafe.getMethod("allocateMemory", long.class);
        for (int i = 0; i < count; i++) {
            allocate.invoke(instance.get(null), (long) size);
        }
    }

    private static void keepForeign(int count, int size) throws ReflectiveOperationException {
        Class<?> arena = Class.forName("java.lang.foreign.Arena");
        Object global = arena.getMethod("global").invoke(null);
        for (int i = 0; i < count; i++) {
            arena.getMethod("allocate", long.class, long.class).invoke(global, (long) size, 8L);
        }
    }

    private static void keepDeflaters(int count) {
        for (int i = 0; i < count; i++) {
            KEPT.add(new Deflater());
        }
    }

    private static void keepMapping(int size) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile(new File("mapped"), "rw")) {
            KEPT.add(file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, size));
        }
    }

    private static void keepThreads(int count, long stackBytes) {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(null, () -> LockSupport.parkNanos(Long.MAX_VALUE), "idler-" + i, stackBytes);
            thread.setDaemon(true);
            thread.start();
        }
    }

    private static void keepLoaders(int count) throws ClassNotFoundException {
        for (int i = 0; i < count; i++) {
            KEPT.add(newLoader().loadClass("Natives"));
        }
    }

    private static String exhaust(Driver.Action action) throws Exception {
        try {
            action.run(null);
            return "none";
        } catch (OutOfMemoryError error) {
            KEPT.clear();
            return "thrown";
        }
    }

    private static void visitGuest() {
        try (URLClassLoader loader = newLoader()) {
            Class.forName("Natives$Guest", true, loader);
        } catch (UnsatisfiedLinkError stillLoaded) {
            System.gc();
        } catch (Exception e) {
            FAULTS.incrementAndGet();
        }
    }

    private static void startStorm() {
        storming = true;
        byte[] array = new byte[16];
        for (Runnable work : List.<Runnable>of(() -> FAULTS.addAndGet(churn(1000, 50_000)),
                () -> FAULTS.addAndGet(churnInChild()), () -> churnWhileCritical(array),
                () -> give(MMAP, take(MMAP, 1 << 18), 1 << 18), () -> dropBuffers(10, 10_000),
                () -> new Deflater().end(), Natives::visitGuest)) {
            Thread thread = new Thread(() -> {
                while (storming) {
                    work.run();
                    LockSupport.parkNanos(1_000_000);
                }
            });
            thread.start();
            STORM.add(thread);
        }
    }

    private static int endStorm() throws InterruptedException {
        storming = false;
        for (Thread thread : STORM) {
            thread.join();
        }
        return FAULTS.get();
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("load", arguments -> load())
            .action("keep", arguments -> keep(arguments[0], arguments[1], arguments[2]))
            .action("give", arguments -> giveAll())
            .action("native-thread", arguments -> takeInNativeThread(arguments[0], arguments[1]))
            .timed("churn", arguments -> churn(arguments[0], arguments[1]))
            .query("malloc", arguments -> addressOfMalloc())
            .action("buffers", arguments -> keepBuffers(arguments[0], arguments[1]))
            .action("scratch", arguments -> dropBuffers(arguments[0], arguments[1]))
            .action("unsafe", arguments -> keepUnsafe(arguments[0], arguments[1]))
            .action("foreign", arguments -> keepForeign(arguments[0], arguments[1]))
            .action("deflaters", arguments -> keepDeflaters(arguments[0]))
            .action("map", arguments -> keepMapping(arguments[0]))
            .action("threads", arguments -> keepThreads(arguments[0], 0))
            .action("loaders", arguments -> keepLoaders(arguments[0]))
            .action("in-advance", arguments -> KEPT.add(new OutOfMemoryError("made in advance")))
            .query("exhaust-direct", arguments -> exhaust(none -> keepBuffers(Integer.MAX_VALUE, 1 << 20)))
            .query("exhaust-metaspace", arguments -> exhaust(none -> keepLoaders(Integer.MAX_VALUE)))
            .query("exhaust-threads", arguments -> exhaust(none -> keepThreads(1, 1L << 50)))
            .action("storm", arguments -> startStorm())
            .query("calm", arguments -> endStorm())
            .serve();
    }
}
