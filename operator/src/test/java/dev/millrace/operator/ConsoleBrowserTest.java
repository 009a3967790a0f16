package dev.millrace.operator;

import static dev.millrace.operator.Browser.soon;
import static dev.millrace.operator.Graphs.ORDERS;
import static dev.millrace.operator.Graphs.RAW;
import static dev.millrace.operator.Graphs.REVENUE;
import static dev.millrace.operator.Reports.flow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Condition;
import dev.millrace.api.Pipeline;
import dev.millrace.operator.definition.ResourceHealth;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.ErrorLines;
import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.report.ExpectationReport;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page in Chromium. Its screenshots are left in target/screenshots. */
@Tag("integration")
class ConsoleBrowserTest extends ConsoleCase {
    private static final String SHOP = "/#/pipelines/sales/shop";
    private static Browser browser;

    @BeforeAll
    static void startBrowser() throws IOException {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    @AfterEach
    void leavePage() {
        browser.driver.get("about:blank");
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void leadsFromTheListToTheRuleTheRowAndTheLineInOneClick() throws IOException {
        serve();
        apply("");
        violate(1, ROW);
        open("/");

        browser.follow("shop");

        shows(".problem .message", "expectation paid");
        shows(".problem .detail", ROW);
        shows(".problem mark[data-number='4']", LINE.strip());
        shows(card(ORDERS), "Failed");
        shows(card(REVENUE), "Skipped");
        browser.screenshot("failed");

        editSql("v2");
        run(2).complete(flow(ORDERS, FlowState.Completed, 5));
        shows(card(ORDERS), "Completed 5 rows");
        assertThat(browser.texts(".problem")).isEmpty();
        browser.follow("Updates");
        soon(() -> assertThat(browser.texts(".updates strong")).containsExactly("shop-2", "shop-1"));
        browser.click(".updates a:last-child");
        shows(".update mark", LINE.strip());
        browser.screenshot("history");

        resource(Pipeline.class, "shop").delete();
        shows(".banner", "knows no Pipeline shop");
    }

    @Test
    void tellsADatasetsQuerySchemaQualityAndLineageAtAnAddressOfItsOwn() throws IOException {
        serve();
        apply("");
        run(1).attach(Attachment.GRAPH, Graphs.shop());
        run(1).run(
                        flow(RAW, FlowState.Completed, 1_250_000),
                        flow(
                                ORDERS,
                                FlowState.Running,
                                999_999,
                                new ExpectationReport("paid", ORDERS, "Drop", 999_999, 1, null)),
                        flow(REVENUE, FlowState.Queued, 0));
        open(SHOP);
        shows(card(RAW), "1.3M rows");

        browser.click(card(ORDERS));
        shows(".dataset .line[data-number='6']", "FROM main.shop.raw");
        browser.screenshot("query");
        browser.follow("Quality");
        shows(".rule", "paid Drop 99.9% amount > 0 999,999 passed · 1 failed shop.sql:4");
        browser.screenshot("quality");
        browser.follow("Schema");
        shows(".tab td", "amount What was paid decimal(9,2)");
        browser.follow("amount");
        browser.driver.navigate().refresh();

        shows(".tab", "Comes from amount main.shop.raw amount /landing/orders Goes into");
        shows(".tab .tree:last-child", REVENUE);
        assertThat(browser.texts(".card.dimmed strong")).containsExactly("regions");
        browser.screenshot("lineage");
    }

    @Test
    void keepsUsersTextAsText() throws IOException {
        String text = "<b>bold</b>&amp;\"'#?=%";
        var place = new Place(text, 1, null);
        var problem = new Problem(Reason.InvalidQuery, text, text, place);
        serve();
        log.add(ErrorLines.of(problem, text));
        apply("");
        run(1).attach(
                        Attachment.GRAPH,
                        new PipelineGraph(List.of(
                                Graphs.dataset("__proto__", PipelineGraph.Kind.Table),
                                Graphs.dataset(text, PipelineGraph.Kind.View, "__proto__"))));
        run(1).attach(Attachment.EXCERPTS, List.of(new Excerpt(place, 1, List.of(text))));
        run(1).say(Reports.failed(problem));
        awaitCondition(Condition.STALLED, "InvalidQuery");

        open("/");
        shows(".pipelines td", text);
        browser.follow("shop");
        browser.click(".dataset-index a:last-child");

        for (String part : List.of(".message", ".detail", "mark", ".problem .place", ".card.selected", ".dataset h2")) {
            shows(part, text);
        }
        assertThat(browser.texts("b")).isEmpty();
    }

    @Test
    void staysUsableWith200Datasets() throws IOException {
        serve();
        apply("");
        run(1).attach(Attachment.GRAPH, Graphs.large());
        run(1).run(progress(90));
        open(SHOP);
        soon(() -> assertThat(browser.texts(".card")).hasSize(200));
        browser.screenshot("large");

        browser.type(".tools input", "table_11");
        shows(".dataset-index h2", "10 of 200 datasets");
        browser.type(".tools input", Keys.ENTER);
        shows(".card.selected", "table_110");
        var selected = browser.find(".card.selected");
        var position = selected.getRect();
        assertThat(position.width).isGreaterThan(150);
        api.calls.clear();

        run(1).run(progress(120));

        soon(() -> assertThat(selected.getText()).contains("Completed", "110 rows"));
        assertThat(selected.getRect()).isEqualTo(position);
        assertThat(api.calls).noneMatch(call -> call.is("GET", "/configmaps"));
        browser.screenshot("large-selected");

        browser.follow("Neighbours");
        soon(() -> assertThat(browser.texts(".card strong"))
                .containsExactlyInAnyOrder("table_090", "table_093", "table_110", "table_127", "table_130"));
        browser.screenshot("large-neighbours");
    }

    @Test
    void filters1000PipelinesOnAReplicaThatStandsBy() throws IOException {
        operator.close();
        var fleet = Map.of(
                "metadata",
                Map.of("resourceVersion", "1"),
                "items",
                IntStream.range(0, 1000).mapToObj(n -> member(n)).toList());
        api.interceptor = call -> call.is("GET", "/pipelines?") && !call.path().contains("watch=true")
                ? ApiServer.answer(200, fleet)
                : call.is("GET", "/leases")
                        ? ApiServer.refusal(503, "no lease for this one")
                        : Optional.ofNullable(answer(call)).orElseGet(() -> ApiServer.allowAll(call));
        operator = candidate("standby");
        listen(false);

        open("/");
        shows(".pager", "1,000 pipelines Previous Page 1 of 20");
        assertThat(browser.texts(".pipelines .badge")).hasSize(50).startsWith("Failed");
        browser.screenshot("list");
        browser.follow("Next");
        shows(".pager", "Page 2 of 20");
        browser.type("[name=selector]", "team in (t1,t2)");
        shows(".pager", "500 pipelines Previous Page 1 of 10");
        browser.find("[name=serviceAccount] [value=account-0]").click();
        shows(".pager", "100 pipelines");
        browser.click("[data-state=Failed]");
        browser.driver.navigate().refresh();

        soon(() -> assertThat(browser.texts(".pipelines .name")).containsExactly("orders-250", "orders-750"));
        browser.type("[name=selector]", "(");
        shows(".banner", "is not a label selector");
        assertThat(api.calls).noneMatch(call -> call.writes() && call.path().contains("millrace.dev"));
    }

    @Test
    void asksForATokenAndSaysWhatItMayNotSee() throws IOException {
        serve();
        rights.put("ann", Set.of("get sales pipelines", "get sales pipelineupdates"));
        apply("");
        violate(1, ROW);
        browser.driver.get(url(SHOP));

        browser.type("[name=token]", "expired", Keys.ENTER);
        shows(".banner", "does not accept this token");
        browser.screenshot("sign-in");
        browser.type("[name=token]", "token-ann", Keys.ENTER);

        shows(".user", "ann");
        shows(".errors", "shop.sql:4 The code is not shown. You may not get configmaps");
        shows(".graph-notes", "may not get configmaps");
        shows(card(ORDERS), "Failed");
        browser.click(".bar button");
        shows("main", "Kubernetes token");
    }

    private static FlowReport[] progress(int done) {
        return IntStream.range(0, 200)
                .mapToObj(n -> flow(
                        Graphs.table(n),
                        n == 45 ? FlowState.Failed : n < done ? FlowState.Completed : FlowState.Queued,
                        n < done ? n : 0))
                .toArray(FlowReport[]::new);
    }

    private static Pipeline member(int n) {
        var pipeline = Manifests.pipeline("orders-" + n, "serviceAccountName: account-" + n % 5);
        var metadata = pipeline.getMetadata();
        metadata.setNamespace(NAMESPACE);
        metadata.setResourceVersion("1");
        metadata.setGeneration(1L);
        metadata.setLabels(Map.of("team", "t" + n % 4));
        var status = pipeline.getStatus();
        status.lastCompletionTime = Instant.now().minusSeconds(n * 60L).toString();
        (n % 250 == 0
                        ? ResourceHealth.of(VIOLATION)
                        : ResourceHealth.ready("UpToDate", "The definition has completed an update."))
                .applyTo(status, pipeline, Instant.EPOCH);
        pipeline.setStatus(status);
        return pipeline;
    }

    private void open(String path) {
        browser.driver.get(url(path));
        browser.type("[name=token]", "token-" + ROOT, Keys.ENTER);
    }

    private static String card(String dataset) {
        return ".card[data-dataset='" + dataset + "']";
    }

    private static void shows(String selector, String text) {
        soon(() -> assertThat(browser.text(selector)).as(selector).contains(text));
    }
}
