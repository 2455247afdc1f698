package dev.deputy.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.nimbusds.oauth2.sdk.RefreshTokenGrant;
import com.nimbusds.oauth2.sdk.token.RefreshToken;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.spi.McpConnection;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One server's OAuth tokens, in a file that only their owner can read. They are kept by address, so
 * a name cannot lead them elsewhere.
 */
final class Tokens {
  private static final int EARLY_SECONDS = 10;

  /** A file lock holds only between processes. */
  private static final Lock IN_PROCESS = new ReentrantLock();

  private final @Nullable Path file;
  private final McpConnection.Surroundings surroundings;

  Tokens(HttpUrl server, McpConnection.Surroundings surroundings) {
    Path folder = surroundings.host().credentialsFolder();
    this.file = folder == null ? null : folder.resolve(Text.sha256(server.toString()) + ".json");
    this.surroundings = surroundings;
  }

  /** Null if there has been no login. One that is about to expire is renewed first. */
  @Nullable String access() throws IOException {
    Grant grant = read();
    if (grant != null
        && grant.expiresAt() > 0
        && grant.expiresAt() - EARLY_SECONDS
            < surroundings.host().clock().instant().getEpochSecond()
        && renew(grant.secrets().get("access"))) {
      grant = read();
    }
    return grant == null ? null : grant.secrets().get("access");
  }

  /**
   * False if only a new login helps. A refresh token may work only once, so one process at a time
   * uses it.
   */
  boolean renew(@Nullable String stale) throws IOException {
    IN_PROCESS.lock();
    try (var lock =
        new RandomAccessFile(Disk.privateFolder(folder()).resolve("lock").toFile(), "rw")) {
      lock.getChannel().lock();
      Grant grant = read();
      if (grant == null || !Objects.equals(stale, grant.secrets().get("access"))) {
        return grant != null;
      }
      String refresh = grant.secrets().get("refresh");
      Optional<Grant> renewed =
          refresh == null
              ? Optional.empty()
              : grant.redeem(new RefreshTokenGrant(new RefreshToken(refresh)), surroundings);
      if (renewed.isPresent()) {
        save(renewed.get());
      }
      return renewed.isPresent();
    } finally {
      IN_PROCESS.unlock();
    }
  }

  private @Nullable Grant read() {
    JsonNode json = file == null ? Json.object() : Json.readConfig(file);
    Grant grant = json.isEmpty() ? null : Json.read(json, Grant.class);
    if (grant != null) {
      grant.secrets().values().forEach(surroundings.secrets());
    }
    return grant;
  }

  void save(Grant grant) throws IOException {
    folder();
    grant.secrets().values().forEach(surroundings.secrets());
    Disk.replacePrivately(requireNonNull(file), Json.write(grant).getBytes(UTF_8));
  }

  boolean delete() throws IOException {
    return file != null && Files.deleteIfExists(file);
  }

  private Path folder() throws IOException {
    if (file == null) {
      throw new IOException("Tokens are kept in a home folder, and this host has none.");
    }
    return requireNonNull(file.getParent());
  }
}
