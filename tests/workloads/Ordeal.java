import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** What programs do that is hard on an agent. For "redefine" it must also be the JVM's -javaagent. */
public final class Ordeal {
    private static final List<Object> KEPT = new ArrayList<>();
    private static Instrumentation instrumentation;
    private static volatile Object sink;
    private static int serial;

    private Ordeal() {}

    /** Copies of it get other digits in their name. */
    public static final class Plugin00000 implements Supplier<Object> {
        public Plugin00000() {}

        @Override
        public Object get() {
            return new byte[16 << 10];
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    private static byte[] pluginCode() throws IOException {
        try (InputStream in = Ordeal.class.getResourceAsStream("Ordeal$Plugin00000.class")) {
            return in.readAllBytes();
        }
    }

    /** Loads each class in a loader of its own, calls it and drops it. What every 1,000th allocates is kept. */
    private static void loadClasses(int count) throws Exception {
        String code = new String(pluginCode(), StandardCharsets.ISO_8859_1);
        for (int i = 0; i < count; i++) {
            String copy = code.replace("Plugin00000", "Plugin" + String.valueOf(100_000 + ++serial).substring(1));
            Class<?> plugin = new Loader().define(copy.getBytes(StandardCharsets.ISO_8859_1));
            sink = ((Supplier<?>) plugin.getConstructor().newInstance()).get();
            if (serial % 1000 == 0) {
                KEPT.add(sink);
            }
        }
    }

    /** Redefines a class again and again while another thread allocates in it. */
    private static void redefine(int times) throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        Thread user = new Thread(() -> {
            while (done.getCount() > 0) {
                sink = new Plugin00000().get();
            }
        });
        user.start();
        for (int i = 0; i < times; i++) {
            instrumentation.redefineClasses(new ClassDefinition(Plugin00000.class, pluginCode()));
        }
        done.countDown();
        user.join();
        KEPT.add(new Plugin00000().get());
    }

    private static void keep(int kib) {
        for (int i = 0; i < kib; i++) {
            KEPT.add(new byte[1024 - 16]);
        }
    }

    private static void task() {
        Thread.yield();
        sink = new byte[1024 - 16];
    }

    /** Returns how many of them finished. */
    private static int virtualThreads(int count) throws Exception {
        AtomicInteger finished = new AtomicInteger();
        CountDownLatch allStarted = new CountDownLatch(1);
        ExecutorService threads =
            (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < count; i++) {
            threads.submit(() -> {
                allStarted.await();
                task();
                return finished.incrementAndGet();
            });
        }
        allStarted.countDown();
        ((AutoCloseable) threads).close();
        return finished.get();
    }

    private static int recurse() {
        sink = new byte[64];
        return 1 + recurse();
    }

    /** Returns how many of them were caught. */
    private static int overflow(int times) {
        int caught = 0;
        for (int i = 0; i < times; i++) {
            try {
                recurse();
            } catch (StackOverflowError expected) {
                caught++;
            }
        }
        return caught;
    }

    private static Object[] hoard(Object[] chain) {
        return new Object[] {chain, new byte[8 << 10]}; // fails
    }

    private static void exhaust() {
        Object[] chain = null;
        try {
            while (true) {
                chain = hoard(chain);
            }
        } catch (OutOfMemoryError expected) {
            chain = null;
        }
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("load", arguments -> loadClasses(arguments[0]))
            .query("unloaded", arguments -> ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount())
            .action("redefine", arguments -> redefine(arguments[0]))
            .action("keep", arguments -> keep(arguments[0]))
            .query("virtual", arguments -> virtualThreads(arguments[0]))
            .query("overflow", arguments -> overflow(arguments[0]))
            .action("exhaust", arguments -> exhaust())
            .serve();
    }
}
