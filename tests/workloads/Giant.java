/** Keeps one array of over 2 GiB, which is more than a class of a snapshot can stand for. It needs -Xmx3g. */
public final class Giant {
    private static volatile long[] kept;

    private static void keep() {
        kept = new long[(1 << 28) + 1024];
    }

    public static void main(String[] args) throws Exception {
        new Driver().action("keep", arguments -> keep()).serve();
    }
}
