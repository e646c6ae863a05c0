import java.util.concurrent.locks.LockSupport;

/**
 * One line that both leaks and makes garbage. "same SIZE MB MILLISECONDS" keeps that many MB of its arrays, and drops
 * twenty times as many from the very same stack, spread over that time. "other" drops them through another caller.
 * "churn SIZE MIB WINDOW" only drops, and holds the last WINDOW arrays meanwhile.
 */
public final class Sieve {
    private static final int GARBAGE = 20;
    private static Object[] chain = new Object[1];
    private static int used = 1;
    private static Object[] window = new Object[1];
    private static volatile Object sink;

    private Sieve() {}

    private static byte[] make(int size) {
        return new byte[size - Truth.HEADER];
    }

    private static void keep(byte[] array) {
        if (used == chain.length) {
            Object[] link = new Object[256];
            link[0] = chain;
            chain = link;
            used = 1;
        }
        chain[used++] = array;
    }

    private static void handle(int size, int count) {
        for (int i = 0; i < count; i++) {
            byte[] array = make(size);
            if (i == 0) {
                keep(array);
            } else {
                sink = array;
            }
        }
    }

    private static void drop(int size, int count) {
        for (int i = 0; i < count; i++) {
            sink = make(size);
        }
    }

    private static void leak(int[] arguments, boolean sameStack) {
        int size = arguments[0];
        long count = arguments[1] * 1_000_000L / size;
        long start = System.nanoTime();
        for (long i = 0; i < count; i++) {
            handle(size, sameStack ? 1 + GARBAGE : 1);
            drop(size, sameStack ? 0 : GARBAGE);
            if (i % (count / 1000 + 1) == 0) {
                LockSupport.parkNanos(start + (long) (1e6 * arguments[2] * i / count) - System.nanoTime());
            }
        }
        Truth.count("Sieve.make", count * size * (1 + GARBAGE), count * size);
    }

    private static void churn(int size, int mib, int held) {
        if (window.length != held) {
            window = new Object[held];
        }
        for (long i = 0; i < ((long) mib << 20) / size; i++) {
            window[(int) (i % held)] = new byte[size - Truth.HEADER];
        }
    }

    public static void main(String[] args) throws Exception {
        Truth.driver()
            .timed("same", arguments -> leak(arguments, true))
            .timed("other", arguments -> leak(arguments, false))
            .timed("churn", arguments -> churn(arguments[0], arguments[1], arguments[2]))
            .serve();
    }
}
