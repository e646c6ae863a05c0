import java.util.ArrayList;
import java.util.List;

/** Allocates byte arrays at a few known sites. Amounts are in MiB, and each array takes 1 KiB with its header. */
public final class Sites {
    private static final int ARRAYS_PER_MIB = 1024;
    private static final int LENGTH = 1024 - 16;

    private static final List<byte[]> kept = new ArrayList<>();
    private static volatile byte[] sink;

    private static void keep(int mebibytes) {
        for (int i = 0; i < mebibytes * ARRAYS_PER_MIB; i++) {
            kept.add(new byte[LENGTH]); // kept
        }
    }

    private static void churn(int mebibytes) {
        for (int i = 0; i < mebibytes * ARRAYS_PER_MIB; i++) {
            sink = new byte[LENGTH]; // churned
        }
        sink = null;
    }

    private static void spill(int mebibytes) {
        for (int i = 0; i < mebibytes * ARRAYS_PER_MIB; i++) {
            sink = new byte[LENGTH];
        }
        sink = null;
    }

    private static void churnForever() {
        Thread thread = new Thread(() -> {
            while (true) {
                churn(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private static void descend(int frames, int mebibytes) {
        if (frames > 1) {
            descend(frames - 1, mebibytes);
        } else {
            churn(mebibytes);
        }
    }

    /** Churns on a thread of its own, so that the stack is Sites.churn, `frames` times Sites.descend, and Deep.run. */
    private static final class Deep extends Thread {
        private final int frames;
        private final int mebibytes;

        Deep(int frames, int mebibytes) {
            this.frames = frames;
            this.mebibytes = mebibytes;
        }

        @Override
        public void run() {
            descend(frames, mebibytes);
        }
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("keep", arguments -> keep(arguments[0]))
            .action("release", arguments -> kept.clear())
            .action("churn", arguments -> churn(arguments[0]))
            .action("spill", arguments -> spill(arguments[0]))
            .action("churn-forever", arguments -> churnForever())
            .action("deep", arguments -> {
                Thread thread = new Deep(arguments[0], arguments[1]);
                thread.start();
                thread.join();
            })
            .serve();
    }
}
