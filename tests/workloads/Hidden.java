import java.util.concurrent.CountDownLatch;

/** Keeps 4 MiB in the finalizer queue, and as much in a ClassValue. */
public final class Hidden {
    private static final int COUNT = 256;
    private static final int SIZE = 16 << 10;
    private static final CountDownLatch NEVER = new CountDownLatch(1);
    private static final Cache CACHE = new Cache();

    private Hidden() {}

    /** The first to be finalized keeps the others in the queue. */
    private static final class Finalized {
        private final byte[] data = new byte[SIZE];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() throws InterruptedException {
            NEVER.await();
        }
    }

    private static final class Cache extends ClassValue<byte[][]> {
        @Override
        protected byte[][] computeValue(Class<?> type) {
            byte[][] kept = new byte[COUNT][];
            for (int i = 0; i < COUNT; i++) {
                kept[i] = new byte[SIZE];
            }
            return kept;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < COUNT; i++) {
            new Finalized();
        }
        CACHE.get(String.class);
        new Driver().serve();
    }
}
