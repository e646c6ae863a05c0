import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;

/** Keeps objects of a class whose name is markup, which the JVM allows and javac does not. */
public final class Markup {
    private static final String NAME = "<!--<script><img src=x onerror=alert(1)>\"'&lt\\\u2028";
    private static Runnable kept;

    private Markup() {}

    /** The template of that class. */
    public static final class Plain implements Runnable {
        private Plain next;

        @Override
        public void run() {
            for (int i = 0; i < 200_000; i++) {
                Plain link = new Plain();
                link.next = next;
                next = link;
            }
        }
    }

    private static String bytesOf(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    /** As it stands in a constant pool, after its length. */
    private static String constant(String text) {
        return "\0" + (char) bytesOf(text).length() + bytesOf(text);
    }

    private static void keep() throws Exception {
        try (InputStream template = Markup.class.getResourceAsStream("Markup$Plain.class")) {
            String renamed = new String(template.readAllBytes(), StandardCharsets.ISO_8859_1)
                .replace(constant("Markup$Plain"), constant(NAME))
                .replace(constant("LMarkup$Plain;"), constant("L" + NAME + ";"));
            Class<?> defined = MethodHandles.lookup().defineClass(renamed.getBytes(StandardCharsets.ISO_8859_1));
            kept = (Runnable) defined.getConstructor().newInstance();
            kept.run();
        }
    }

    public static void main(String[] args) throws Exception {
        new Driver().action("keep", arguments -> keep()).serve();
    }
}
