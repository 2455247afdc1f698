package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import dev.deputy.model.ProviderInfo;
import dev.deputy.testkit.Script;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

/** Getting to each provider: names, addresses, keys and certificates. */
class ProvidersTest extends ServiceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      sonnet | ANTHROPIC_API_KEY=the-s3cret ANTHROPIC_BASE_URL=@ | MESSAGES | /v1/messages | x-api-key
      z-ai/glm-5.4 | ANTHROPIC_AUTH_TOKEN=the-s3cret ANTHROPIC_BASE_URL=@/api/v1/ | MESSAGES | /api/v1/messages | authorization
      sonnet | CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 AWS_BEARER_TOKEN_BEDROCK=the-s3cret ANTHROPIC_BEDROCK_BASE_URL=@ | BEDROCK | /model/eu.anthropic.claude-sonnet-5-5/invoke-with-response-stream | authorization
      sonnet | CLAUDE_CODE_USE_MANTLE=1 AWS_BEARER_TOKEN_BEDROCK=the-s3cret ANTHROPIC_BEDROCK_MANTLE_BASE_URL=@/anthropic | MESSAGES | /anthropic/v1/messages | authorization
      claude-haiku-4-5-20251001 | CLAUDE_CODE_USE_VERTEX=1 CLAUDE_CODE_SKIP_VERTEX_AUTH=1 ANTHROPIC_AUTH_TOKEN=the-s3cret CLOUD_ML_REGION=eu ANTHROPIC_VERTEX_PROJECT_ID=p ANTHROPIC_VERTEX_BASE_URL=@/v1 | MESSAGES | /v1/projects/p/locations/eu/publishers/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict | authorization
      opus | CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_API_KEY=the-s3cret ANTHROPIC_FOUNDRY_BASE_URL=@/anthropic | MESSAGES | /anthropic/v1/messages | x-api-key
      openai/gpt-6.2-sol | OPENAI_API_KEY=the-s3cret OPENAI_BASE_URL=@/v1 | RESPONSES | /v1/responses | authorization
      openai/local | OPENAI_API_KEY=the-s3cret OPENAI_BASE_URL=@/d?api-version=1 | CHAT | /d/chat/completions?api-version=1 | authorization
      azure/my-deployment | AZURE_OPENAI_API_KEY=the-s3cret AZURE_OPENAI_ENDPOINT=@/ | RESPONSES | /openai/v1/responses | api-key
      gemini/gemini-3.6-flash | GEMINI_API_KEY=the-s3cret GEMINI_BASE_URL=@ | CHAT | /chat/completions | authorization
      deepseek/deepseek-v4-pro | DEEPSEEK_API_KEY=the-s3cret DEEPSEEK_BASE_URL=@ | CHAT | /chat/completions | authorization
      qwen/qwen4-max | DASHSCOPE_API_KEY=the-s3cret DASHSCOPE_BASE_URL=@ | CHAT | /chat/completions | authorization
      moonshot/kimi-k3 | MOONSHOT_API_KEY=the-s3cret MOONSHOT_BASE_URL=@ | CHAT | /chat/completions | authorization
      glm/glm-5.4 | ZAI_API_KEY=the-s3cret ZAI_BASE_URL=@ | CHAT | /chat/completions | authorization
      mistral/mistral-large-4 | MISTRAL_API_KEY=the-s3cret MISTRAL_BASE_URL=@ | CHAT | /chat/completions | authorization
      groq/openai/gpt-oss-120b | GROQ_API_KEY=the-s3cret GROQ_BASE_URL=@ | CHAT | /openai/v1/chat/completions | authorization
      xai/grok-4.7 | XAI_API_KEY=the-s3cret XAI_BASE_URL=@ | RESPONSES | /responses | authorization
      openrouter/anthropic/claude-sonnet-5.5 | OPENROUTER_API_KEY=the-s3cret OPENROUTER_BASE_URL=@ | CHAT | /chat/completions | authorization
      ollama/qwen3 | OLLAMA_API_KEY=the-s3cret OLLAMA_HOST=@/v1 | OLLAMA | /api/chat | authorization
      vllm/m | VLLM_API_KEY=the-s3cret VLLM_BASE_URL=@ | CHAT | /v1/chat/completions | authorization
      lmstudio/m | LMSTUDIO_API_KEY=the-s3cret LMSTUDIO_BASE_URL=@ | CHAT | /v1/chat/completions | authorization
      """)
  void aDelegationCompletesAndTheKeyIsWithheld(
      String name, String assignments, Wire wire, String path, String header) throws Exception {
    variables(assignments);
    bench.agent("worker", "model: sonnet");
    bench.write("note.txt", "FINDING the-s3cret");
    service.has("/api/show", "{}");
    service.answers(
        heard -> {
          wire.validate(heard.body());
          boolean worker = heard.raw().contains("[[worker]]");
          if (heard.raw().contains("FINDING")) {
            assertThat(heard.raw()).contains("REASONING").doesNotContain("the-s3cret");
            return wire.says(worker ? "FINDING" : "Done");
          }
          return wire.answer(
              worker
                  ? Script.call("Bash", command("env; cat note.txt"))
                  : Script.delegation("worker", "Read", false));
        });
    Outcome outcome = run(builder(name).allow("Bash"));
    assertThat(outcome.report()).as(outcome.cause()).isEqualTo("Done");
    assertThat(outcome.tally().usage().total()).isEqualTo(4 * 1010);
    assertThat(service.posts.getFirst().path()).isEqualTo(path);
    assertThat(service.posts)
        .allMatch(heard -> heard.headers().getFirst(header).endsWith("the-s3cret"));
    assertThat(service.posts.get(2).raw())
        .contains("FINDING [key withheld]")
        .doesNotContain("=[key withheld]");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      anthropic, ANTHROPIC_API_KEY=k, https://api.anthropic.com
      bedrock, AWS_BEARER_TOKEN_BEDROCK=k AWS_REGION=eu-west-1, https://bedrock-runtime.eu-west-1.amazonaws.com
      mantle, AWS_BEARER_TOKEN_BEDROCK=k, https://bedrock-mantle.us-east-1.api.aws/anthropic
      vertex, CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_PROJECT_ID=p, https://aiplatform.googleapis.com/v1/projects/p/locations/global
      vertex, CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_PROJECT_ID=p CLOUD_ML_REGION=eu, https://aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu
      vertex, CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_PROJECT_ID=p CLOUD_ML_REGION=us-east5, https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5
      foundry, ANTHROPIC_FOUNDRY_API_KEY=k ANTHROPIC_FOUNDRY_RESOURCE=r, https://r.services.ai.azure.com/anthropic
      openai, OPENAI_API_KEY=k, https://api.openai.com/v1
      azure, AZURE_OPENAI_API_KEY=k AZURE_OPENAI_RESOURCE_NAME=r, https://r.openai.azure.com/openai/v1
      gemini, GEMINI_API_KEY=k, https://generativelanguage.googleapis.com/v1beta/openai
      deepseek, DEEPSEEK_API_KEY=k, https://api.deepseek.com
      qwen, DASHSCOPE_API_KEY=k, https://dashscope.aliyuncs.com/compatible-mode/v1
      kimi, MOONSHOT_API_KEY=k, https://api.moonshot.ai/v1
      glm, ZHIPU_API_KEY=k, https://open.bigmodel.cn/api/paas/v4
      glm, ZAI_API_KEY=k, https://api.z.ai/api/paas/v4
      mistral, MISTRAL_API_KEY=k, https://api.mistral.ai/v1
      groq, GROQ_API_KEY=k, https://api.groq.com/openai/v1
      xai, XAI_API_KEY=k, https://api.x.ai/v1
      openrouter, OPENROUTER_API_KEY=k, https://openrouter.ai/api/v1
      ollama, OLLAMA_HOST=localhost, http://localhost:11434
      vllm, VLLM_BASE_URL=localhost:9000, http://localhost:9000/v1
      """)
  void theUsualVariablesGiveTheAddress(String name, String assignments, String address) {
    variables(assignments);
    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.providers())
          .filteredOn(provider -> provider.name().equals(name))
          .singleElement()
          .matches(ProviderInfo::setUp)
          .extracting(ProviderInfo::address)
          .isEqualTo(address);
    }
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      sonnet, ANTHROPIC_BASE_URL=@ ANTHROPIC_DEFAULT_SONNET_MODEL=openai/gpt-6-sol, anthropic/openai/gpt-6-sol
      anthropic/claude-sonnet-5.5, ANTHROPIC_BASE_URL=@ ANTHROPIC_MODEL=anthropic/claude-sonnet-5.5, anthropic/anthropic/claude-sonnet-5.5
      deepseek/v4, ANTHROPIC_BASE_URL=@ DEEPSEEK_API_KEY=k ANTHROPIC_MODEL=deepseek/v4[1m], anthropic/deepseek/v4
      deepseek/v4, ANTHROPIC_BASE_URL=@ DEEPSEEK_API_KEY=k CLAUDE_CODE_SUBAGENT_MODEL=deepseek/v4, anthropic/deepseek/v4
      ollama/q, ANTHROPIC_BASE_URL=@ CLAUDE_CODE_SUBAGENT_MODEL=ollama/q, ollama/q
      deepseek/v4, ANTHROPIC_MODEL=deepseek/v4, deepseek/v4
      claude-haiku-4-5, CLAUDE_CODE_USE_BEDROCK=1, bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0
      arn:aws:bedrock:us-east-1:1:application-inference-profile/x, CLAUDE_CODE_USE_BEDROCK=1, bedrock/arn:aws:bedrock:us-east-1:1:application-inference-profile/x
      """)
  void aNameNeverLeavesTheCompanyThatTheUserChose(
      String name, String assignments, String resolved) {
    variables(assignments);
    assertThat(modelNamed(name)).isEqualTo(resolved);
  }

  @Test
  void aMissingKeyOrProviderIsNamed() {
    assertThatThrownBy(() -> run(builder("deepseek/x")))
        .hasMessageContaining("export DEEPSEEK_API_KEY=");
    assertThatThrownBy(() -> run(builder("deepsek/x")))
        .hasMessageContainingAll("deepsek", "deepseek");
    variables("GROQ_API_KEY=k");
    assertThatThrownBy(() -> run(builder("sonnet")))
        .hasMessageContainingAll("ANTHROPIC_API_KEY", "DEPUTY_MODEL=groq/");
  }

  @Test
  void aProxyWithoutResponsesIsAskedInChatCompletions() throws Exception {
    variables("OPENAI_BASE_URL=@");
    bench.write("a", "a");
    service.answersInTurn(Service.status(404, "{}"), Wire.CHAT.reads("a"), Wire.CHAT.says("Done"));
    assertThat(run(builder("openai/gpt-4o")).report()).isEqualTo("Done");
    assertThat(service.posts)
        .extracting(Service.Heard::path)
        .containsExactly("/responses", "/chat/completions", "/chat/completions");
  }

  @Test
  void aHelpersTokenIsKeptUntilItIsRefusedAndIsWithheld() throws Exception {
    variables("ANTHROPIC_BASE_URL=@");
    bench.write("a", "token-number-2");
    bench.write(
        "~/.claude/settings.json",
        Json.write(
            Map.of(
                "apiKeyHelper",
                "head -c 70000 /dev/zero >&2; echo >> ~/runs; echo token-number-$(wc -l < ~/runs)")));
    service.answersInTurn(
        Service.status(401, "{}"), Wire.MESSAGES.reads("a"), Wire.MESSAGES.says("Done"));
    assertThat(run(builder("sonnet")).report()).isEqualTo("Done");
    assertThat(service.posts)
        .extracting(heard -> heard.headers().getFirst("x-api-key"))
        .containsExactly("token-number-1", "token-number-2", "token-number-2");
    assertThat(service.posts.getLast().raw()).contains("[key withheld]");
  }

  @Test
  void aHelperNeedsTrustAndServesNoOtherProvider() throws Exception {
    variables("ANTHROPIC_BASE_URL=@ DEEPSEEK_BASE_URL=@");
    settings(Json.write(Map.of("apiKeyHelper", "touch ~/ran; echo vault is sealed >&2; exit 1")));
    service.answersInTurn(Wire.MESSAGES.says("Done"), Wire.CHAT.says("Done"));
    assertThat(run(builder("sonnet")).completed()).isTrue();
    assertThat(run(builder("deepseek/x").trust(true)).completed()).isTrue();
    assertThat(bench.path("~/ran")).doesNotExist();
    assertThat(run(builder("sonnet").trust(true)).cause()).contains("vault is sealed");
  }

  @Test
  void bedrockRequestsAreSignedAsAwsSignsThem() throws Exception {
    variables(
        "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 ANTHROPIC_BEDROCK_BASE_URL=@ AWS_ACCESS_KEY_ID=AKIDEXAMPLE AWS_SECRET_ACCESS_KEY=the-s3cret AWS_SESSION_TOKEN=the-session");
    Clock clock = Clock.fixed(Instant.parse("2027-01-04T10:00:00Z"), ZoneOffset.UTC);
    service.answersInTurn(Wire.BEDROCK.says("Done"));
    DeputyBuilder builder =
        builder("arn:aws:bedrock:eu-west-1:1:application-inference-profile/x")
            .host(new Host(bench.env(), null, null, clock));
    try (Deputy deputy = builder.build()) {
      assertThat(deputy.run("Go").report()).isEqualTo("Done");
      assertThat(deputy.commandEnvironment()).doesNotContainKey("AWS_SECRET_ACCESS_KEY");
    }
    Service.Heard heard = service.posts.getFirst();
    var expected =
        AwsV4HttpSigner.create()
            .sign(
                request ->
                    request
                        .identity(
                            AwsSessionCredentialsIdentity.create(
                                "AKIDEXAMPLE", "the-s3cret", "the-session"))
                        .request(
                            SdkHttpRequest.builder()
                                .method(SdkHttpMethod.POST)
                                .uri(service.url() + heard.path())
                                .build())
                        .payload(ContentStreamProvider.fromUtf8String(heard.raw()))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "bedrock")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, clock));
    assertThat(expected.request().firstMatchingHeader("Authorization"))
        .contains(heard.headers().getFirst("authorization"));
  }

  @Test
  void awsKeysStayWithCommandsUnlessBedrockIsChosen() {
    variables("AWS_SECRET_ACCESS_KEY=the-s3cret");
    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.commandEnvironment()).containsKey("AWS_SECRET_ACCESS_KEY");
    }
  }

  @Test
  void aCompanysAuthorityAndClientCertificateComeFromVariables() throws Exception {
    HeldCertificate authority = new HeldCertificate.Builder().certificateAuthority(0).build();
    HeldCertificate own =
        new HeldCertificate.Builder()
            .addSubjectAlternativeName("127.0.0.1")
            .signedBy(authority)
            .build();
    var tls =
        new HandshakeCertificates.Builder()
            .heldCertificate(own)
            .addTrustedCertificate(authority.certificate())
            .build();
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls.sslContext()) {
          @Override
          public void configure(HttpsParameters parameters) {
            var ssl = getSSLContext().getDefaultSSLParameters();
            ssl.setNeedClientAuth(true);
            parameters.setSSLParameters(ssl);
          }
        });
    try (var secure = new Service(server)) {
      secure.answersInTurn(Wire.MESSAGES.says("Done"));
      variables(
          "SSL_CERT_FILE=/no/such.pem ANTHROPIC_BASE_URL="
              + secure.url().replace("http:", "https:"));
      assertThat(run(builder("sonnet")).cause()).contains("SSL_CERT_FILE names /no/such.pem");
      variables(
          "NODE_EXTRA_CA_CERTS="
              + bench.write("ca.pem", "# Our CA\r\n" + authority.certificatePem())
              + " CLAUDE_CODE_CLIENT_CERT="
              + bench.write("me.pem", own.certificatePem())
              + " CLAUDE_CODE_CLIENT_KEY="
              + bench.write("me.key", own.privateKeyPkcs8Pem()));
      Outcome outcome = run(builder("sonnet"));
      assertThat(outcome.report()).as(outcome.cause()).isEqualTo("Done");
    }
  }
}
