import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A short life with something for every part of a snapshot, for tests/fixtures/record.py. It needs -Xmx64m. */
public final class Pinned {
    private static final int ARRAYS_PER_MIB = 1024;
    private static final int LENGTH = 1024 - Truth.HEADER;
    private static final List<byte[]> LEAKED = new ArrayList<>();
    private static final ThreadLocal<List<byte[]>> SESSION = ThreadLocal.withInitial(ArrayList::new);
    private static volatile byte[] sink;

    private Pinned() {}

    private static void leak(int seconds) throws InterruptedException {
        for (int i = 0; i < 2 * seconds * ARRAYS_PER_MIB; i++) {
            LEAKED.add(new byte[LENGTH]);
            sink = new byte[LENGTH];
            if (i % ARRAYS_PER_MIB == 0) {
                System.gc();
                Thread.sleep(500);
            }
        }
    }

    private static void serve() {
        Thread.currentThread().setName("http-worker-3 POST /pay?card=4111111111111111&mail=someone@example.org");
        for (int i = 0; i < 4 * ARRAYS_PER_MIB; i++) {
            SESSION.get().add(new byte[LENGTH]);
        }
    }

    private static void spike(int mib) throws InterruptedException {
        List<byte[]> held = new ArrayList<>();
        for (int i = 0; i < mib * ARRAYS_PER_MIB; i++) {
            held.add(new byte[LENGTH]);
        }
        System.gc();
        Thread.sleep(1500); // for the agent to report that collection
        held.clear();
    }

    private static void exhaust() {
        try {
            sink = new byte[1 << 30];
        } catch (OutOfMemoryError expected) {
            sink = null;
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        new Driver().action("leak", arguments -> leak(arguments[0]))
            .action("serve", arguments -> worker.submit(Pinned::serve).get())
            .action("spike", arguments -> spike(arguments[0]))
            .action("exhaust", arguments -> exhaust())
            .serve();
        worker.shutdown();
    }
}
