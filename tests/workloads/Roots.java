import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps one load of 1 MiB under each kind of root. On JDK 21 and later, two virtual threads have one each in a variable
 * and in a ThreadLocal. "redeploy N" starts an application that many times in a new loader, which leaves a load in a
 * ThreadLocal; "strand N" does so with one that leaves a thread running.
 */
public final class Roots {
    static final int PARTS = 64;
    static final int PART = 16 << 10;

    private static final Object KEPT = load();
    private static final ThreadLocal<Object> PER_THREAD = new ThreadLocal<>();
    private static final Roots OWNER = new Roots();
    private static final Cache PER_CLASS = new Cache();
    private static final List<Reference<Object>> SOFT = new ArrayList<>();
    private static final List<Object> FIRST = new ArrayList<>();
    private static final Map<Integer, Object> SECOND = new HashMap<>();
    private static final List<ByteBuffer> SLICES = new ArrayList<>();
    private static final List<ByteBuffer> BUFFERS = new ArrayList<>();
    private static final List<ByteBuffer> MAPPED = new ArrayList<>();
    private static final ExecutorService POOL = Executors.newSingleThreadExecutor(task -> daemon("w\u00f6rker-7", task));

    private static Class<?> derived;

    private final ThreadLocal<Object> perOwner = new ThreadLocal<>();

    private Roots() {}

    private static final class Cache extends ClassValue<Object> {
        @Override
        protected Object computeValue(Class<?> type) {
            return load();
        }
    }

    /** The first to be finalized keeps the others in the queue. */
    private static final class Finalized {
        private final Object data;

        Finalized(Object data) {
            this.data = data;
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            parkForGood();
        }
    }

    /** Java can't name a call site's bootstrap method, so `link` puts the next class in the place of the JDK's. */
    public static final class Caller implements Callable<Runnable> {
        @Override
        public Runnable call() {
            return () -> {};
        }
    }

    /** Its name is as long as java/lang/invoke/LambdaMetafactory. */
    public static final class BootstrapThatKeepsTheObjects {
        public static CallSite metafactory(MethodHandles.Lookup caller, String name, MethodType type, MethodType erased,
                                           MethodHandle body, MethodType exact) {
            Runnable target = load()::hashCode;
            return new ConstantCallSite(MethodHandles.constant(Runnable.class, target));
        }
    }

    private static final class Deployment extends ClassLoader {
        Runnable start(String name) throws IOException, ReflectiveOperationException {
            byte[] code = codeOf(name);
            return (Runnable) defineClass(name, code, 0, code.length).getConstructor().newInstance();
        }
    }

    /** Finds Base in another loader, which it then forgets. Only the JVM knows that the one needs the other. */
    private static final class Bundle extends ClassLoader {
        private Class<?> imported;

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return name.equals("Roots$Base") ? imported : super.loadClass(name, resolve);
        }

        Class<?> define(String name, Class<?> base) throws IOException {
            byte[] code = codeOf(name);
            imported = base;
            Class<?> defined = defineClass(name, code, 0, code.length);
            imported = null;
            return defined;
        }
    }

    public static class Base {}

    public static final class Derived extends Base {}

    public static final class Application implements Runnable {
        private static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();
        private static final byte[] STATE = new byte[PARTS * PART / 4];

        @Override
        public void run() {
            CONTEXT.set(this);
        }
    }

    public static final class Poller implements Runnable {
        private static final byte[] STATE = new byte[PARTS * PART / 4];

        @Override
        public void run() {
            while (true) {
                LockSupport.park();
            }
        }
    }

    static Object load() {
        return new byte[PARTS][PART];
    }

    private static byte[] codeOf(String name) throws IOException {
        try (InputStream input = Roots.class.getResourceAsStream(name + ".class")) {
            return input.readAllBytes();
        }
    }

    private static void link() throws Exception {
        String code = new String(codeOf("Roots$Caller"), StandardCharsets.ISO_8859_1)
                          .replace("java/lang/invoke/LambdaMetafactory", "Roots$BootstrapThatKeepsTheObjects");
        Class<?> caller = MethodHandles.lookup().defineClass(code.getBytes(StandardCharsets.ISO_8859_1));
        ((Callable<?>) caller.getConstructor().newInstance()).call();
    }

    private static void parkForGood() {
        while (!Thread.currentThread().isInterrupted()) {
            LockSupport.park();
        }
    }

    private static void hold() {
        Object held = load();
        parkForGood();
        Reference.reachabilityFence(held);
    }

    private static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    private static void awaitParking(Thread thread) throws InterruptedException {
        while (thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
    }

    private static void park(String name, Runnable task) throws InterruptedException {
        Thread thread = daemon(name, task);
        thread.start();
        awaitParking(thread);
    }

    private static void parkVirtual() throws ReflectiveOperationException, InterruptedException {
        Runnable task = () -> {
            PER_THREAD.set(load());
            hold();
        };
        awaitParking((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task));
    }

    /** SLICES has 8 MiB of direct memory, through views alone. BUFFERS has 2 MiB, with views of it. */
    private static void allocateBuffers() throws IOException {
        for (int i = 0; i < 8; i++) {
            ByteBuffer block = ByteBuffer.allocateDirect(PARTS * PART);
            SLICES.addAll(List.of(block.slice(), block.position(PART).slice(), block.asReadOnlyBuffer()));
        }
        for (int i = 0; i < 128; i++) {
            BUFFERS.add(ByteBuffer.allocateDirect(PART));
            BUFFERS.add(BUFFERS.get(BUFFERS.size() - 1).duplicate());
        }
        try (FileChannel file = FileChannel.open(Files.write(Path.of("mapped"), new byte[PARTS * PART]))) {
            MAPPED.add(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()));
        }
    }

    private static void fill() throws Exception {
        POOL.submit(() -> PER_THREAD.set(load())).get();
        POOL.submit(() -> OWNER.perOwner.set(load())).get();
        PER_CLASS.get(String.class);
        SOFT.add(new SoftReference<>(load()));
        for (byte[] part : (byte[][]) load()) {
            SECOND.put(FIRST.size(), part);
            FIRST.add(part);
        }
        for (byte[] part : (byte[][]) load()) {
            new Finalized(part);
        }
        link();
        derived = new Bundle().define("Roots$Derived", new Bundle().define("Roots$Base", null));
        park("holder-12", Roots::hold);
        allocateBuffers();
        if (Runtime.version().feature() >= 21) {
            parkVirtual();
            parkVirtual();
        }
    }

    public static void main(String[] args) throws Exception {
        Object inMain = load();
        fill();
        new Driver()
            .action("redeploy", arguments -> {
                for (int i = 0; i < arguments[0]; i++) {
                    POOL.submit(new Deployment().start("Roots$Application")).get();
                }
            })
            .action("strand", arguments -> {
                for (int i = 0; i < arguments[0]; i++) {
                    park("poller-" + i, new Deployment().start("Roots$Poller"));
                }
            })
            .serve();
        Reference.reachabilityFence(inMain);
    }
}
