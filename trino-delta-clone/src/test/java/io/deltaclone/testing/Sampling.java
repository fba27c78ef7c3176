package io.deltaclone.testing;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.HierarchyTraversalMode;

import java.lang.reflect.Method;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static org.junit.jupiter.api.extension.ConditionEvaluationResult.disabled;
import static org.junit.jupiter.api.extension.ConditionEvaluationResult.enabled;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;

/**
 * Picks the tests for {@link Sampled}, by the seed in the system property {@code tests.sample}. Without a seed nothing is left out.
 */
public final class Sampling
        implements ExecutionCondition
{
    private static final Optional<Integer> SEED = Optional.ofNullable(Integer.getInteger("tests.sample"));
    private static final Pattern CASE_NUMBER = Pattern.compile("invocation:#(\\d+)]$");

    /**
     * Whether this is a plain {@code bin/test}.
     */
    public static boolean isOn()
    {
        return SEED.isPresent();
    }

    /**
     * How much a test should do: the first in a plain {@code bin/test}, the second in any other run.
     */
    public static int size(int sample, int whole)
    {
        return isOn() ? sample : whole;
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context)
    {
        boolean runs = !isOn() || context.getTestMethod().isEmpty() || isPicked(context);
        return runs ? enabled("In the sample") : disabled("Not in the sample; bin/test --all runs it");
    }

    private static boolean isPicked(ExtensionContext context)
    {
        Class<?> type = context.getRequiredTestClass();
        Method method = context.getRequiredTestMethod();
        int position = findAnnotatedMethods(type, Testable.class, HierarchyTraversalMode.TOP_DOWN).stream()
                .map(Method::getName)
                .sorted()
                .toList()
                .indexOf(method.getName());
        Sampled cases = method.getAnnotation(Sampled.class);
        if (cases == null) {
            return isPicked(position, type.getAnnotation(Sampled.class));
        }
        // With the method's position added, neighbouring tests of the same cases take different ones
        Matcher number = CASE_NUMBER.matcher(context.getUniqueId());
        return !number.find() || isPicked(position + Integer.parseInt(number.group(1)), cases);
    }

    private static boolean isPicked(int position, Sampled sampled)
    {
        return Math.floorMod(SEED.orElseThrow() + position, sampled.oneIn()) == 0;
    }
}
