import java.util.concurrent.locks.LockSupport;

/**
 * A leak of as many MiB as the argument says, which takes about five seconds. The program then makes
 * garbage as fast as the collector lets it. After "overflow" it leaks on, and survives the errors.
 */
public final class Spiral {
    private static final int NODE = 80;
    private static final int STEPS = 200;
    private static final long FILL_MS = 5000;

    private static Object[] kept;
    private static volatile Object discarded;
    private static volatile boolean overflows;

    private Spiral() {}

    private static void leak(long bytes) {
        for (long i = 0; i < bytes / NODE; i++) {
            kept = new Object[] {kept, new byte[40]};
        }
    }

    private static void churn() {
        for (int i = 0; i < 1000; i++) {
            discarded = new char[1000];
        }
    }

    private static void work(int mebibytes) {
        long step = ((long) mebibytes << 20) / STEPS;
        for (int i = 0; i < STEPS; i++) {
            leak(step);
            churn();
            LockSupport.parkNanos(FILL_MS * 1_000_000 / STEPS);
        }
        while (true) {
            try {
                leak(overflows ? 4 * step : 0);
                churn();
            } catch (OutOfMemoryError e) {
                discarded = null;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> work(Integer.parseInt(args[0])), "worker");
        worker.setDaemon(true);
        worker.start();
        new Driver().action("overflow", arguments -> overflows = true).serve();
    }
}
