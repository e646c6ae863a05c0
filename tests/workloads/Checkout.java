import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A job that ends by itself. test_diff_builds.py edits it into further builds, at the lines with comments. */
public class Checkout {
    static final List<Object> KEPT = new ArrayList<>();
    static final int RECEIPTS = 8 << 10; // kept
    static final int DRAFTS = 64 << 10; // dropped
    static Supplier<Object> cart;
    static volatile Object last;

    static void repeat(int times, Runnable step) {
        for (int i = 0; i < times; i++) {
            step.run();
        }
    }

    static void total() {
        // first
        repeat(RECEIPTS, () -> KEPT.add(new byte[1008])); // receipt
        repeat(DRAFTS, () -> last = new byte[1008]); // draft
        repeat(1 << 20, new Runnable() {
            @Override
            public void run() {
                last = new Object() {}; // token
            }
        });
        List<byte[]> items = new ArrayList<>();
        repeat(4 << 10, () -> items.add(new byte[1008]));
        cart = new Supplier<>() {
            @Override
            public Object get() {
                return items;
            }
        };
    }

    public static void main(String[] arguments) throws java.io.IOException {
        total();
        System.out.println("ready");
        System.in.read();
    }
}
