import java.util.ArrayList;
import java.util.List;

/** Keeps 32 MiB at one line, throws away four times that at another, collects and exits. For scripts/check-install. */
public final class Drip {
    private static final List<long[]> KEPT = new ArrayList<>();
    private static volatile byte[] discarded;

    public static void main(String[] args) {
        for (int i = 0; i < 4096; i++) {
            KEPT.add(new long[1024]);
            discarded = new byte[32768];
        }
        System.gc();
    }
}
