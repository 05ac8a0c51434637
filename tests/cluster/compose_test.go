//go:build all && unix

package cluster

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

const pinned = `:\d+\.\d+[\w.-]*$`

func compose(t *testing.T, env ...string) harness.Result {
	t.Helper()
	command := exec.Command("docker-compose", "--env-file", os.DevNull, "config", "--format", "json")
	command.Dir, command.Env = harness.Root(), append(env, "HOME="+t.TempDir())
	return harness.Start(t, command).Wait()
}

// No container is run. This checks what can be read from the files.
func TestComposeIsPinnedCheckedAndPrivate(t *testing.T) {
	require.Contains(t, compose(t).Stderr, "long random secret", "a secret has a default")
	result := compose(t, "POSTGRES_PASSWORD=a", "REPLENISH_TOKEN=b", "INVENTORY_TOKEN=c")
	require.Zero(t, result.Code, result.Stderr)
	var project struct {
		Services map[string]struct {
			Image, Restart, User string
			Init                 bool
			Build, Healthcheck   json.RawMessage
			Ports                []struct {
				HostIP string `json:"host_ip"`
			}
			Volumes []struct {
				Type, Source string
				ReadOnly     bool `json:"read_only"`
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &project))
	for _, name := range []string{"postgres", "temporal", "temporal-ui", "inventory", "serve", "worker"} {
		require.NotEmpty(t, project.Services[name].Healthcheck, name)
		require.Equal(t, "unless-stopped", project.Services[name].Restart, name)
	}
	for name, service := range project.Services {
		if service.Build == nil {
			require.Regexp(t, pinned, service.Image, name)
		} else {
			require.True(t, service.Init, name)
		}
		require.Empty(t, service.User, "%s overrides its image's user", name)
		for _, port := range service.Ports {
			require.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		for _, volume := range service.Volumes {
			require.NotEmpty(t, volume.Source, "%s has a volume with no name", name)
			if volume.Type == "bind" {
				_, err := os.Stat(volume.Source)
				require.NoError(t, err)
				require.True(t, volume.ReadOnly, volume.Source)
			}
		}
	}
	require.Equal(t, "volume", project.Services["postgres"].Volumes[0].Type)
	require.Empty(t, project.Services["worker"].Ports, "a published port would keep it from scaling")

	dockerfile := readProjectFile(t, "Dockerfile")
	require.Regexp(t, `(?m)^USER [1-9]\d*$`, dockerfile)
	for _, from := range regexp.MustCompile(`(?m)^FROM (\S+)`).FindAllStringSubmatch(dockerfile, -1) {
		require.Regexp(t, pinned, from[1])
	}
	require.Contains(t, dockerfile, "golang:"+regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(readProjectFile(t, "go.mod"))[1])
}

func TestScriptsKeepTheirLineEndsOnWindows(t *testing.T) {
	command := exec.Command("git", "ls-files", "--eol", "*.sh", ".ci")
	command.Dir = harness.Root()
	listed, err := command.Output()
	if err != nil {
		t.Skip("this is not a git checkout")
	}
	require.Contains(t, string(listed), "deploy/certificate.sh")
	for line := range strings.Lines(string(listed)) {
		require.Regexp(t, `^i/lf .* eol=lf`, line)
	}
}

func readProjectFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(), name))
	require.NoError(t, err)
	return string(text)
}

// The files in deploy, with only their addresses changed.
func TestTheDeployedFilesWorkAsProcesses(t *testing.T) {
	postgres, temporal, shop := harness.StartPostgres(t), harness.StartTemporal(t), harness.NewFolder(t)
	for range 2 { // Compose runs its jobs at every start
		for _, script := range []string{"certificate.sh", "temporal-namespace.sh"} {
			job := exec.Command("sh", filepath.Join(harness.Root(), "deploy", script), shop.Path)
			job.Env = append(shop.Env[:len(shop.Env):len(shop.Env)], "TEMPORAL_ADDRESS="+temporal.Address)
			require.Zero(t, harness.Start(t, job).Wait().Code, script)
		}
	}
	inventory, stock := harness.FreeAddress(t), readProjectFile(t, "deploy/stock/stock.csv")
	shop.Env = append(shop.Env, "REPLENISH_TOKEN=secret-of-inventory", "REPLENISH_TLS_CERT=inventory.pem", "REPLENISH_TLS_KEY=inventory.key")
	shop.Start("inventory", shop.Write("stock.csv", stock), "--as-of", "saved", "--listen", inventory).Says("https://" + inventory)

	config := regexp.MustCompile(`postgres://\S+`).ReplaceAllString(readProjectFile(t, "deploy/replenish.yaml"), postgres.NewDatabase())
	front := machine(t, temporal, strings.Replace(config, "inventory:9000", inventory, 1))
	front.Env = append(front.Env, "INVENTORY_TOKEN=secret-of-inventory", "SSL_CERT_DIR="+shop.Path)
	s := front.Serve()
	s.Await("CUP-8OZ", "below_reorder_point")
	shop.Write("stock.csv", stock+"NEW,New,1,5,10\n")
	s.Await("NEW", "below_reorder_point")
	require.Equal(t, "quantity_missing", string(front.Decisions("notify", "LID-8OZ")[0].Reason))
	require.NoDirExists(t, filepath.Join(front.Path, ".replenish"), "the containers' file systems are read-only")
}
