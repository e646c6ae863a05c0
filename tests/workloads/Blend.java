import java.util.ArrayList;
import java.util.List;

/**
 * The cases that thinning by site could get wrong, side by side: leaks of small and of large objects, one on
 * short-lived threads, one that shares its top frames with churn, and a hot site that starts to leak in round 10.
 */
public final class Blend {
    private static final int KIB = 1024;
    private static final int MIB = KIB * KIB;
    private static final int LEAK_FROM_ROUND = 10;
    private static final String TEXT = "x".repeat(KIB - Truth.HEADER);

    private final List<Object> kept = new ArrayList<>();
    private final Object[] sink = new Object[2];
    private int round;

    private Blend() {}

    private void churn() {
        for (int i = 0; i < 128 * MIB / 256; i++) {
            sink[i & 1] = new byte[256 - Truth.HEADER];
        }
    }

    private void smallLeak(Object[] into) {
        for (int i = 0; i < into.length; i++) {
            into[i] = new byte[256 - Truth.HEADER];
        }
    }

    private void largeLeak(Object[] into) {
        for (int i = 0; i < into.length; i++) {
            into[i] = new byte[128 * KIB - Truth.HEADER];
        }
    }

    private void threadLeak(Object[] into) {
        for (int i = 0; i < into.length; i++) {
            into[i] = new byte[KIB - Truth.HEADER];
        }
    }

    /** Appending TEXT to it allocates one KiB, by Arrays.copyOf and at least four frames down in the JDK. */
    private static StringBuilder emptyBuilder() {
        return new StringBuilder(0);
    }

    private void sharedChurn() {
        for (int i = 0; i < 64 * KIB; i++) {
            StringBuilder builder = emptyBuilder();
            sink[i & 1] = builder;
            builder.append(TEXT);
        }
    }

    private void sharedLeak(Object[] into) {
        for (int i = 0; i < into.length; i++) {
            StringBuilder builder = emptyBuilder();
            into[i] = builder;
            builder.append(TEXT);
        }
    }

    private void turncoat(Object[] into) {
        for (int i = 0; i < 32 * KIB; i++) {
            Object[] place = i < into.length ? into : sink;
            place[i % place.length] = new byte[KIB - Truth.HEADER];
        }
    }

    private Object[] shelf(int places) {
        Object[] shelf = new Object[places];
        kept.add(shelf);
        return shelf;
    }

    private void round() throws InterruptedException {
        churn();
        Truth.count("Blend.churn", 128 * MIB, 0);
        smallLeak(shelf(2 * MIB / 256));
        Truth.count("Blend.smallLeak", 2 * MIB, 2 * MIB);
        largeLeak(shelf(16));
        Truth.count("Blend.largeLeak", 2 * MIB, 2 * MIB);
        for (int i = 0; i < 8; i++) {
            Object[] shelf = shelf(128);
            Thread thread = new Thread(() -> threadLeak(shelf));
            thread.start();
            thread.join();
        }
        Truth.count("Blend.threadLeak", MIB, MIB);
        sharedChurn();
        Truth.count("Blend.sharedChurn", 64 * MIB, 0);
        sharedLeak(shelf(2 * KIB));
        Truth.count("Blend.sharedLeak", 2 * MIB, 2 * MIB);
        int leakedKib = round++ < LEAK_FROM_ROUND ? 0 : 4 * KIB;
        turncoat(shelf(leakedKib));
        Truth.count("Blend.turncoat", 32 * MIB, leakedKib * KIB);
        sink[0] = sink[1] = null;
    }

    public static void main(String[] args) throws Exception {
        Blend blend = new Blend();
        Truth.driver().timed("round", arguments -> blend.round()).serve();
    }
}
