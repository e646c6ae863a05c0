import java.util.SplittableRandom;

/**
 * Does little but allocate and free native memory, in blocks of 16 bytes to 64 KiB. It has 4,096, and replaces them at
 * random, so each lives for a while. -Dleaky is as for Natives.
 */
public final class Blocks {
    private static final long[] ADDRESSES = new long[4096];
    private static final SplittableRandom RANDOM = new SplittableRandom(1);

    private Blocks() {}

    private static void replace(int count) {
        for (int i = 0; i < count; i++) {
            int at = RANDOM.nextInt(ADDRESSES.length);
            ADDRESSES[at] = Natives.replace(ADDRESSES[at], 16 << RANDOM.nextInt(13));
        }
    }

    public static void main(String[] args) throws Exception {
        Natives.load();
        new Driver().timed("round", arguments -> replace(200_000)).serve();
    }
}
