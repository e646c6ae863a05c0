import java.util.ArrayList;
import java.util.List;

/** "cache MIB" keeps that much for good, "spike MIB" until "release", and "churn MIB" not at all. */
public final class Spike {
    private static final int SIZE = 1024;
    private static final List<byte[]> CACHE = new ArrayList<>();
    private static final List<byte[]> HELD = new ArrayList<>();
    private static volatile Object sink;

    private Spike() {}

    private static void cache(int mib) {
        for (int i = 0; i < mib * SIZE; i++) {
            CACHE.add(new byte[SIZE - Truth.HEADER]);
        }
    }

    private static void spike(int mib) {
        for (int i = 0; i < mib * SIZE; i++) {
            HELD.add(new byte[SIZE - Truth.HEADER]);
        }
    }

    private static void churn(int mib) {
        for (int i = 0; i < mib * SIZE; i++) {
            sink = new byte[SIZE - Truth.HEADER];
        }
    }

    public static void main(String[] args) throws Exception {
        new Driver().action("cache", arguments -> cache(arguments[0]))
            .action("spike", arguments -> spike(arguments[0]))
            .action("churn", arguments -> churn(arguments[0]))
            .action("release", arguments -> HELD.clear())
            .serve();
    }
}
