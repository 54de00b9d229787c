import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the tests with the given ids, or else all tests, and writes each result as soon as it is known. */
public final class JudgekitRunner implements TestExecutionListener {
    private static final int MOST_CHARACTERS = 20000;
    private static final int MOST_FRAMES = 6;
    private static final int MOST_CAUSES = 4;
    private static final String NOT_OWN =
        "(java|javax|jdk|sun|junit|org\\.(junit|hamcrest|opentest4j|assertj|mockito))\\..*|JudgekitRunner";

    private final FileOutputStream results = new FileOutputStream(".judgekit/results.xml");
    private final List<String> provided = Files.readAllLines(Paths.get(".judgekit/provided"));
    /** The tests that were asked for, and have not started. */
    private final Set<String> waiting;
    private final boolean isListing;
    private boolean isWhole = true;
    private long started;

    private JudgekitRunner(String[] wanted) throws IOException {
        waiting = new LinkedHashSet<>(Arrays.asList(wanted));
        isListing = wanted.length == 0;
    }

    public static void main(String[] wanted) throws Exception {
        JudgekitRunner runner = new JudgekitRunner(wanted);
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        request.configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        for (String selector : wanted) {
            request.selectors(DiscoverySelectors.selectUniqueId(selector));
        }
        if (runner.isListing) {
            Path classes = Paths.get(JudgekitRunner.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            request.selectors(DiscoverySelectors.selectClasspathRoots(Collections.singleton(classes)));
            request.filters((ClassNameFilter) name -> FilterResult.includedIf(!isSuite(name)));
        }
        runner.say("<testsuite>\n");
        LauncherFactory.create().execute(request.build(), runner);
        if (runner.isWhole) {
            runner.say("</testsuite>\n");
        }
        // A thread that a test left behind must not keep the run alive.
        Runtime.getRuntime().halt(0);
    }

    /** A suite only repeats the tests of other classes. */
    private static boolean isSuite(String name) {
        try {
            return Arrays.stream(Class.forName(name, false, JudgekitRunner.class.getClassLoader()).getAnnotations())
                .anyMatch(mark -> mark.annotationType().getName().matches(".*(SuiteClasses|api\\.Suite)"));
        } catch (ClassNotFoundException | LinkageError error) {
            return false;
        }
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            open(test);
            started = System.nanoTime();
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (test.isTest()) {
            open(test);
            say("<skipped/></testcase>\n");
        } else {
            endBelow(test, "<skipped/>");
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
        String outcome = result.getThrowable().map(error -> hasFailed ? describe(error) : "<skipped/>").orElse("");
        if (test.isTest()) {
            say(outcome + "<time>" + (System.nanoTime() - started) / 1e9 + "</time></testcase>\n");
        } else if (isListing && hasFailed) {
            isWhole = false;
            result.getThrowable().ifPresent(error -> System.err.println(test.getDisplayName() + ": " + error));
        } else if (!outcome.isEmpty()) {
            endBelow(test, outcome);
        }
    }

    /** Gives the outcome of a class to those of its tests that it kept from starting. */
    private void endBelow(TestIdentifier container, String outcome) {
        for (String selector : waiting.toArray(new String[0])) {
            if (selector.startsWith(container.getUniqueId() + "/") && waiting.remove(selector)) {
                say("<testcase" + attribute("selector", selector) + ">" + outcome + "</testcase>\n");
            }
        }
    }

    private void open(TestIdentifier test) {
        waiting.remove(test.getUniqueId());
        String name = test.getLegacyReportingName().replaceAll("\\([^()]*\\)", "");
        String attributes = attribute("selector", test.getUniqueId()) + attribute("name", name);
        Object source = test.getSource().orElse(null);
        if (isListing && source instanceof MethodSource) {
            attributes += about((MethodSource) source);
        }
        say("<testcase" + attributes + ">");
    }

    private String about(MethodSource method) {
        String owner = method.getClassName();
        String outermost = "/" + owner.replaceAll("\\$.*", "").replace('.', '/') + ".java";
        String file = provided.stream().filter(path -> ("/" + path).endsWith(outermost)).findFirst().orElse("");
        return attribute("classname", owner) + attribute("file", file) + gradescopeMarks(method);
    }

    /** Gradescope's annotation states a test's weight, and whether students see it. */
    private static String gradescopeMarks(MethodSource method) {
        String marks = "";
        try {
            for (Annotation mark : method.getJavaMethod().getAnnotations()) {
                Class<? extends Annotation> type = mark.annotationType();
                if (type.getSimpleName().equals("GradedTest")) {
                    marks += attribute("weight", type.getMethod("max_score").invoke(mark).toString());
                    boolean isVisible = type.getMethod("visibility").invoke(mark).equals("visible");
                    marks += attribute("hidden", String.valueOf(!isVisible));
                }
            }
        } catch (ReflectiveOperationException | RuntimeException absent) {
            // An older annotation lacks some of these members.
        }
        return marks;
    }

    /** Returns the element for an exception: its words, and the tests' and the student's lines that led to it. */
    private static String describe(Throwable error) {
        boolean isAssertion = error instanceof AssertionError;
        String summary = isAssertion && error.getMessage() != null ? error.getMessage() : error.toString();
        StringBuilder text = new StringBuilder();
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
            text.append(depth == 0 ? summary : "Caused by: " + cause).append('\n');
            Arrays.stream(cause.getStackTrace())
                .filter(frame -> !frame.getClassName().matches(NOT_OWN))
                .limit(MOST_FRAMES)
                .forEach(frame -> text.append("    at ").append(frame).append('\n'));
        }
        String tag = isAssertion ? "failure" : "error";
        return "<" + tag + attribute("message", summary) + ">" + escaped(text.toString()) + "</" + tag + ">";
    }

    private static String attribute(String name, String value) {
        return " " + name + "=\"" + escaped(value).replace("\n", "&#10;") + "\"";
    }

    private static String escaped(String text) {
        String start = text.substring(0, Math.min(text.length(), MOST_CHARACTERS));
        return start.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
    }

    private void say(String xml) {
        try {
            results.write(xml.getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
