//go:build all

package browser

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

type step = chromedp.Action[chromedp.Void]

// tab is a browser tab. Any message in its console, such as a script's error or something that the
// content policy blocked, fails the test.
type tab struct {
	t         *testing.T
	ctx       context.Context
	downloads string
}

func newTab(t *testing.T) *tab {
	program, err := exec.LookPath(cmp.Or(os.Getenv("REPLENISH_CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in REPLENISH_CHROMIUM")
	b := &tab{t: t, downloads: t.TempDir()}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1280, 800), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, timeUp := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err != nil {
				return
			}
			assert.Fail(t, "the console has a message", message.Text)
		}
	}()
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		timeUp()
		<-heard
	})
	b.ctx = ctx
	_, err = chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	require.NoError(t, err)
	return b
}

func (b *tab) do(steps ...step) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// load runs steps that lead to another page, and returns its text.
func (b *tab) load(steps ...step) string {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	require.NoError(b.t, err)
	require.NotNil(b.t, response)
	require.EqualValues(b.t, http.StatusOK, response.Status)
	return evaluate[string](b, `document.body.innerText.replace(/\s+/g, " ")`)
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

// download clicks a link and returns the path of the file that it saves.
func (b *tab) download(link, pattern string) string {
	b.t.Helper()
	b.do(click(link))
	var saved []string
	harness.Eventually(b.t, "the download finished", func() bool {
		saved, _ = filepath.Glob(filepath.Join(b.downloads, pattern))
		partial, _ := filepath.Glob(filepath.Join(b.downloads, "*.crdownload"))
		return len(saved) == 1 && len(partial) == 0
	})
	return saved[0]
}

func click(selector string) step { return chromedp.Click(chromedp.CSS(selector)) }

func keys(selector, text string) step { return chromedp.SendKeys(chromedp.CSS(selector), text) }

// enter presses Enter as a keyboard does. SendKeys sends its character even if the page has handled the key.
func enter() step {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r"})
		return err
	})
}
