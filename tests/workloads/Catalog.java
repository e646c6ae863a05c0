import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Four static fields that share some of their products, which also refer to each other. About 20 MB in all. */
public final class Catalog {
    private static final Map<String, Product> BY_NAME = new HashMap<>();
    private static final Map<Integer, Product> BY_PRICE = new TreeMap<>();
    private static final List<Product> RECENT = new LinkedList<>();
    private static final List<Product> DRAFTS = new ArrayList<>();

    private Catalog() {}

    private static final class Product {
        final byte[] picture;
        final Product similar;

        Product(int size, Product similar) {
            picture = new byte[size];
            this.similar = similar;
        }
    }

    private static void fill() {
        Random random = new Random(1);
        Product last = null;
        for (int i = 0; i < 8000; i++) {
            last = new Product(random.nextInt(4000), random.nextInt(4) == 0 ? last : null);
            int places = random.nextInt(8);
            if (places == 0) {
                DRAFTS.add(last);
            }
            if ((places & 1) != 0) {
                BY_NAME.put("product " + i, last);
            }
            if ((places & 2) != 0) {
                BY_PRICE.put(1000 + i, last);
            }
            if ((places & 4) != 0) {
                RECENT.add(last);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        fill();
        new Driver().serve();
    }
}
