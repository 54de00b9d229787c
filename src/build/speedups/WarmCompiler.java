import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.FutureTask;
import javax.tools.ToolProvider;

/**
 * Runs javac or kotlinc many times in one JVM. Each line of input holds the arguments of one compilation, with NUL
 * between them, and is answered by one byte: the compiler's exit code.
 */
public final class WarmCompiler {
    /** Compiled methods need less stack than a new JVM's, so with the usual stack this one would accept deeper code. */
    private static final long STACK_BYTES = 256 * 1024;

    private static final PrintStream NOWHERE = new PrintStream(OutputStream.nullOutputStream());

    private WarmCompiler() {}

    public static void main(String[] arguments) throws Exception {
        PrintStream answers = System.out;
        System.setOut(NOWHERE);
        boolean isKotlin = arguments[0].equals("kotlinc");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] words = line.split("\0", -1);
            FutureTask<Integer> task = new FutureTask<>(() -> isKotlin ? kotlinc(words) : javac(words));
            new Thread(null, task, "compiler", STACK_BYTES).start();
            answers.write(task.get());
            answers.flush();
        }
    }

    private static int javac(String[] words) {
        return ToolProvider.getSystemJavaCompiler().run(null, NOWHERE, NOWHERE, words);
    }

    private static int kotlinc(String[] words) throws ReflectiveOperationException {
        Class<?> compiler = Class.forName("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler");
        Object ending = compiler.getMethod("exec", PrintStream.class, String[].class)
                .invoke(compiler.getConstructor().newInstance(), NOWHERE, words);
        return (Integer) ending.getClass().getMethod("getCode").invoke(ending);
    }
}
