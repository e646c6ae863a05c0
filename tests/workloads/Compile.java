import java.util.Arrays;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** javac in a warm JVM, as a build daemon runs it. "Compile OUTPUT_FOLDER FILE..." compiles the files in each round. */
public final class Compile {
    private Compile() {}

    public static void main(String[] args) throws Exception {
        String[] options = Stream.concat(Stream.of("-proc:none", "-encoding", "UTF-8", "-d"), Arrays.stream(args))
            .toArray(String[]::new);
        new Driver().timed("round", arguments -> {
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) {
                throw new IllegalStateException("the files do not compile");
            }
        }).serve();
    }
}
