package dev.millrace.operator;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The machine's own Chromium, headless and unable to reach anything but loopback. */
final class Browser implements AutoCloseable {
    private final ChromeDriverService service;
    final RemoteWebDriver driver;

    Browser() throws IOException {
        var options = new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1440,1000",
                        "--force-prefers-reduced-motion",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "WARNING"));
        service = new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .build();
        service.start();
        driver = new RemoteWebDriver(service.getUrl(), options, false);
    }

    private static File program(String name) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, name))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(name + " is not on PATH. Run .ci/install-tools."));
    }

    /** Waits until the page lets it pass. */
    static void soon(ThrowingRunnable step) {
        Awaitility.await()
                .pollInSameThread()
                .atMost(OperatorCase.ms(30_000))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step);
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** The text of each match, with its white space collapsed. */
    List<String> texts(String selector) {
        var texts = (List<?>) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)", selector);
        return texts.stream()
                .map(text -> text.toString().strip().replaceAll("\\s+", " "))
                .toList();
    }

    String text(String selector) {
        return String.join(" ", texts(selector));
    }

    void follow(String link) {
        soon(() -> driver.findElement(By.linkText(link)).click());
    }

    /** With the mouse, so that whatever lies under that point gets the click. */
    void click(String selector) {
        soon(() -> new Actions(driver).moveToElement(find(selector)).click().perform());
    }

    void type(String selector, CharSequence... keys) {
        soon(() -> find(selector).sendKeys(keys));
    }

    /** Exceptions, warnings and breaches of the Content-Security-Policy since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches(".*/api/.* Failed to load resource: .*"))
                .toList();
    }

    void screenshot(String name) throws IOException {
        var folder = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
        service.stop();
    }
}
