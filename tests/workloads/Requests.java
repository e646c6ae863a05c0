import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** "serve MIB" keeps that much in a thread that is named after a request, which then fails with private words. */
public final class Requests {
    private static final String REQUEST = "POST /pay?card=4111111111111111&mail=someone@example.org";
    private static final ThreadLocal<List<byte[]>> SESSION = ThreadLocal.withInitial(ArrayList::new);

    private Requests() {}

    private static void serve(int mib) {
        Thread.currentThread().setName("http-worker-3 " + REQUEST);
        for (int i = 0; i < mib * 1024; i++) {
            SESSION.get().add(new byte[1024 - Truth.HEADER]); // kept
        }
    }

    private static void fail() {
        try {
            SESSION.get().add(new byte[1 << 30]);
        } catch (OutOfMemoryError expected) {
            throw new OutOfMemoryError(REQUEST);
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        new Driver().action("serve", arguments -> {
            worker.submit(() -> serve(arguments[0]));
            worker.submit(Requests::fail);
            worker.submit(() -> {}).get();
        }).serve();
        worker.shutdown();
    }
}
