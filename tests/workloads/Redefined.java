import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.concurrent.Semaphore;

/** Gives the class Version1 the code of another version, as APM agents do. It must also be the JVM's -javaagent. */
public final class Redefined {
    private static final Semaphore WAITING = new Semaphore(0);
    private static final Semaphore RESUMED = new Semaphore(0);
    private static Instrumentation instrumentation;
    private static Thread lingerer;
    static volatile Object sink;

    private Redefined() {}

    static final class Version1 {
        static void work(Runnable between) {
            for (int round = 0; round < 2; round++) {
                sink = new byte[4 << 20]; // own 1
                helper(); // call 1
                between.run();
            }
        }
    }

    /** The same bytecode on other lines. */
    static final class Version2 {
        static void work(Runnable between) {
            for (int round = 0; round < 2; round++) {
                sink = new byte[4 << 20]; // own 2
                helper(); // call 2
                between.run();
            }
        }
    }

    /** Other bytecode, with the allocation and the call at the same offsets. */
    static final class Version3 {
        static void work(Runnable between) {
            for (int round = 1; round < 3; round++) {
                sink = new byte[4 << 20]; // own 3
                helper(); // call 3
                between.run();
            }
        }
    }

    static void helper() {
        sink = new byte[4 << 20];
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    private static byte[] code(int version) throws IOException {
        try (InputStream in = Redefined.class.getResourceAsStream("Redefined$Version" + version + ".class")) {
            String code = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            return code.replace("Version" + version, "Version1").getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    private static void redefine(byte[] code) throws Exception {
        instrumentation.redefineClasses(new ClassDefinition(Version1.class, code));
    }

    private static void retransform(byte[] code) throws Exception {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
                                    byte[] oldCode) {
                return old == Version1.class ? code : null;
            }
        };
        instrumentation.addTransformer(transformer, true);
        instrumentation.retransformClasses(Version1.class);
        instrumentation.removeTransformer(transformer);
    }

    /** Starts a thread that stays in the present version of work, between its two rounds, until "resume". */
    private static void linger() throws InterruptedException {
        lingerer = new Thread(() -> Version1.work(() -> {
            WAITING.release();
            RESUMED.acquireUninterruptibly();
        }));
        lingerer.start();
        WAITING.acquire();
    }

    private static void resume() throws InterruptedException {
        RESUMED.release(2);
        lingerer.join();
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("work", arguments -> Version1.work(() -> {}))
            .action("redefine", arguments -> redefine(code(arguments[0])))
            .action("retransform", arguments -> retransform(code(arguments[0])))
            .action("linger", arguments -> linger())
            .action("resume", arguments -> resume())
            .serve();
    }
}
