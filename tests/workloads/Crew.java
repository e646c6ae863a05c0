import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Known amounts on known threads and under known callers. Amounts are in MiB, and each array takes 1 KiB. */
public final class Crew {
    private static final int ARRAYS_PER_MIB = 1024;
    private static final int LENGTH = 1024 - 16;
    private static final int WORKERS = 4;

    private static final List<byte[]> kept = new ArrayList<>();
    private static volatile byte[] sink;

    private Crew() {}

    private static void keep(int mebibytes) {
        for (int i = 0; i < mebibytes * ARRAYS_PER_MIB; i++) {
            kept.add(new byte[LENGTH]);
        }
    }

    private static void recurse(int frames, int mebibytes) {
        if (frames > 0) {
            recurse(frames - 1, mebibytes);
        } else {
            keep(mebibytes);
        }
    }

    private static void churn(int mebibytes) {
        for (int i = 0; i < mebibytes * ARRAYS_PER_MIB; i++) {
            sink = new byte[LENGTH];
        }
        sink = null;
    }

    /** A fixed pool starts a thread for each of its first tasks, so every worker churns once. */
    private static void churnInPool(int mebibytesEach) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
        for (int i = 0; i < WORKERS; i++) {
            pool.submit(() -> churn(mebibytesEach)).get();
        }
        pool.shutdown();
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("keep", arguments -> keep(arguments[0]))
            .action("recurse", arguments -> recurse(arguments[0], arguments[1]))
            .action("churn", arguments -> churn(arguments[0]))
            .action("pool", arguments -> churnInPool(arguments[0]))
            .action("unnamed", arguments -> {
                Thread thread = new Thread(() -> churn(arguments[0]), "");
                thread.start();
                thread.join();
            })
            .serve();
    }
}
