package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// tab is a headless Chromium on a site. Any script error or breach of the content policy fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("CI must have chromium on PATH")
	}
	t.Skip("put chromium on PATH to test in a browser")
	return ""
}

func (s *site) browse(more ...chromedp.ExecAllocatorOption) *tab {
	t := s.t
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900), chromedp.StartTimeout(time.Minute), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, append(options, more...)...)
	ctx, _ = chromedp.NewContext(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx)
		release()
		stop()
		watching.Wait()
	})
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Type == "error" && message.Source != "network") {
				t.Errorf("the browser's console has: %s", message)
			}
		}
	})
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		permission := browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted}
		if _, err := chromedp.CallBrowser(ctx, browser.SetPermission, permission); err != nil {
			t.Fatal(err)
		}
	}
	return &tab{t, ctx, s.URL}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
}

// press types keys, one after another, into whatever has the focus.
func (b *tab) press(keys string) {
	b.t.Helper()
	// chromedp.KeyEvent would type a key even where the page has taken it as a shortcut.
	for _, r := range keys {
		key := kb.Keys[r]
		for _, kind := range []input.DispatchKeyEventType{"keyDown", "keyUp"} {
			event := input.DispatchKeyEventParams{Type: kind, Key: key.Key, Code: key.Code, Text: key.Text, WindowsVirtualKeyCode: key.Windows}
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// drop drags a file or folder onto the page.
func (b *tab) drop(path string) {
	b.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		drag := input.DispatchDragEventParams{Type: step, X: 50, Y: 300, Data: data}
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, drag); err != nil {
			b.t.Fatal(err)
		}
	}
}

func (b *tab) evaluate(expression string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string](`(async () => String(await (`+expression+`)))()`, chromedp.EvalAwaitPromise))
}

func (b *tab) value(expression string) string {
	b.t.Helper()
	value, err := b.evaluate(expression)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// until waits for a loaded page on which expression is true. Asking fails in the middle of a navigation.
func (b *tab) until(expression string) {
	b.t.Helper()
	testenv.Eventually(b.t, expression, func() bool {
		value, _ := b.evaluate(`document.readyState === "complete" && Boolean(await (` + expression + `))`)
		return value == "true"
	})
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector(%q)?.innerText.includes(%q)`, selector, text))
}

func (b *tab) focusOn(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.activeElement.matches(%q)`, selector))
}

func (b *tab) signIn(token string) {
	b.t.Helper()
	b.open("/")
	b.focusOn("[name=token]")
	b.press(token + "\r")
	b.sees("#pulse", "Live")
}
