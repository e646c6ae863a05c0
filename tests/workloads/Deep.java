/**
 * The worst case for overhead: nothing but allocation, under a deep stack. A round is 256 MiB of churn. "Deep KIB" also
 * keeps that many KiB in each round, in objects like those of the churn: a leak to be found under it.
 */
public final class Deep {
    private static final int DEPTH = 64;
    private static final int ROUND = 256 << 20;
    private static final int SIZE = 128;
    private static final Object[] RECENT = new Object[64];
    private static Object[] chain;

    private Deep() {}

    private static void churn() {
        for (int i = 0; i < ROUND / SIZE; i++) {
            RECENT[i & 63] = new byte[SIZE - Truth.HEADER];
        }
    }

    private static void keep(Object[] link) {
        for (int i = 1; i < link.length; i++) {
            link[i] = new byte[SIZE - Truth.HEADER];
        }
    }

    private static void descend(int depth, int keptKib) {
        if (depth > 0) {
            descend(depth - 1, keptKib);
            return;
        }
        churn();
        for (int i = 0; i < keptKib / 16; i++) {
            Object[] link = new Object[1 + (16 << 10) / SIZE];
            link[0] = chain;
            chain = link;
            keep(link);
        }
    }

    public static void main(String[] args) throws Exception {
        int keptKib = args.length > 0 ? Integer.parseInt(args[0]) / 16 * 16 : 0;
        Truth.driver().timed("round", arguments -> {
            descend(DEPTH, keptKib);
            Truth.count("Deep.churn", ROUND, 0);
            if (keptKib > 0) {
                Truth.count("Deep.keep", keptKib << 10, keptKib << 10);
            }
        }).serve();
    }
}
